//! The EVM node, as a child process that never outlives this one.

use std::{
    env::consts::{ARCH, OS},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

/// The shell kills anvil when its standard input closes, which happens however this process ends.
const SUPERVISOR: &str = r#""$@" & exec >&-; trap '' HUP INT TERM; read _; kill -9 $! 2>/dev/null"#;

const FLAGS: [&str; 12] = [
    "--host",
    "127.0.0.1",
    "--port",
    "0",
    "--no-mining",
    "--gas-limit",
    "150000000",
    // A minute of states in memory. Without this flag, anvil writes every state to disk.
    "--prune-history",
    "300",
    "--auto-impersonate",
    "--color",
    "never",
];

pub struct Anvil {
    pub url: String,
    _supervisor: Child,
}

/// npm's wrapper hides failures, so the platform's own binary is used.
pub fn binary_in(node_modules: &Path) -> PathBuf {
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = if ARCH == "aarch64" { "arm64" } else { "amd64" };
    node_modules.join(format!("@foundry-rs/anvil-{os}-{arch}/bin/anvil"))
}

pub fn start(binary: &Path) -> io::Result<Anvil> {
    if !binary.is_file() {
        return Err(io::Error::other(format!("{} is missing. Run `npm ci`.", binary.display())));
    }
    let mut supervisor = Command::new("sh")
        .args(["-c", SUPERVISOR, "sh"])
        .arg(binary)
        .args(FLAGS)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let output = supervisor.stdout.take().expect("standard output is piped");
    let mut lines = BufReader::new(output).lines().map_while(Result::ok);
    let url = lines
        .find_map(|line| Some(format!("http://{}", line.strip_prefix("Listening on ")?)))
        .ok_or_else(|| io::Error::other("anvil stopped before it listened"))?;
    std::thread::spawn(move || {
        lines.for_each(drop);
        eprintln!("The sandbox's chain has stopped.");
        std::process::exit(1);
    });
    Ok(Anvil { url, _supervisor: supervisor })
}
