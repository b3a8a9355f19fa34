//! A batch file for Safe's Transaction Builder, holding the refund's one transaction.

use super::{terms::SignedTerms, text};
use alloy_primitives::keccak256;

/// The file, with `%` for each value.
const FILE: &str = r#"{"version":"1.0","chainId":"%","createdAt":%,"meta":{"createdFromSafeAddress":"%","name":"Refund % USDC","checksum":"%"},"transactions":[{"data":"%","to":"%","value":"0"}]}"#;

/// What Safe hashes for the checksum: each object as its sorted keys and then its values, with the
/// name nulled and the checksum left out (`apps/tx-builder/src/lib/checksum.ts` in
/// safe-global/safe-wallet-monorepo).
const HASHED: &str = r#"{["chainId","createdAt","meta","transactions","version"]"%",%,{["createdFromSafeAddress","name"]"%",null,},[{["data","to","value"]"%","%","0",}],"1.0",}"#;

/// No value needs escaping: all are numbers or hex.
pub fn safe_file(signed: &SignedTerms, created_at_ms: u64) -> String {
    let terms = signed.terms();
    let (chain, created) = (text::number(terms.chain_id), text::number(created_at_ms));
    let (safe, usdc) = (text::checksummed(&terms.merchant), text::checksummed(&terms.usdc));
    let data = signed.calldata();
    let checksum = keccak256(fill(HASHED, &[&chain, &created, &safe, &data, &usdc]));
    let checksum = text::hex(checksum.as_slice());
    fill(FILE, &[&chain, &created, &safe, &terms.amount.decimal(), &checksum, &data, &usdc])
}

fn fill(template: &str, values: &[&str]) -> String {
    let (mut filled, mut rest) = (String::new(), template);
    for value in values {
        let (before, after) = text::cut(rest, b'%');
        (filled, rest) = (filled + before + value, after);
    }
    filled + rest
}
