#!/bin/sh
# Compiles Payments.sol to Payments.hex, its runtime code. Committed, so that nobody else needs solc.
set -e
cd "$(dirname "$0")"
node -p 'JSON.stringify({
  language: "Solidity",
  sources: { source: { content: fs.readFileSync("Payments.sol", "utf8") } },
  settings: { optimizer: { enabled: true }, outputSelection: { "*": { "*": ["evm.deployedBytecode.object"] } } },
})' | npx --yes solc@0.8.30 --standard-json | grep '^{' | node -e '
  const { contracts, errors } = JSON.parse(fs.readFileSync(0))
  if (!contracts) throw new Error(errors.map((error) => error.formattedMessage).join(""))
  fs.writeFileSync("Payments.hex", `0x${contracts.source.Payments.evm.deployedBytecode.object}\n`)'
