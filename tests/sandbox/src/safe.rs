//! Real 2-of-3 Safes, and their signers at work.

use crate::{
    Shared,
    chain::{Chain, ether, random_word},
    error::{Answer, Body, Error, Result},
    usdc::ADMIN,
};
use alloy_primitives::{Address, Bytes, U256};
use alloy_sol_types::{SolCall, sol};
use axum::Json;
use serde::Deserialize;
use serde_json::json;
use usdc_refund::refund::erc20::topic_address;

const THRESHOLD: usize = 2;
const ARTIFACTS: &str = "@safe-global/safe-smart-account/build/artifacts/contracts";

sol! {
    function createProxyWithNonce(address singleton, bytes initializer, uint256 salt);
    #[derive(Default)]
    function setup(
        address[] owners, uint256 threshold, address to, bytes data, address fallbackHandler,
        address paymentToken, uint256 payment, address paymentReceiver
    );
    function getOwners() returns (address[]);
    function nonce() returns (uint256);
    #[derive(Default)]
    function getTransactionHash(
        address to, uint256 value, bytes data, uint8 operation, uint256 safeTxGas, uint256 baseGas,
        uint256 gasPrice, address gasToken, address refundReceiver, uint256 nonce
    ) returns (bytes32);
    function approveHash(bytes32 hash);
    #[derive(Default)]
    function execTransaction(
        address to, uint256 value, bytes data, uint8 operation, uint256 safeTxGas, uint256 baseGas,
        uint256 gasPrice, address gasToken, address refundReceiver, bytes signatures
    );
}

pub struct Factory {
    address: Address,
    singleton: Address,
}

impl Factory {
    pub async fn deploy(chain: &Chain) -> Result<Self> {
        let deploy = async |path: &str| {
            let code = chain.artifact(&format!("{ARTIFACTS}/{path}.json"), "bytecode")?;
            chain.deploy(ADMIN, &code).await
        };
        let (address, singleton) = tokio::try_join!(
            deploy("proxies/SafeProxyFactory.sol/SafeProxyFactory"),
            deploy("SafeL2.sol/SafeL2")
        )?;
        Ok(Self { address, singleton })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Create {
    owners: Option<[Address; 3]>,
}

pub async fn create(sandbox: Shared, Body(request): Body<Create>) -> Answer {
    let (chain, factory) = (&sandbox.chain, &sandbox.safes);
    let owners = request.owners.unwrap_or([(); 3].map(|()| Address::from_word(random_word())));
    let setup =
        setupCall { owners: owners.into(), threshold: U256::from(THRESHOLD), ..Default::default() };
    let call = createProxyWithNonceCall {
        singleton: factory.singleton,
        initializer: setup.abi_encode().into(),
        salt: random_word().into(),
    };
    let receipt = chain.mined(chain.send(ADMIN, factory.address, call).await?).await?;
    let safe = (receipt.get("logs").items().iter())
        .find(|log| log.get("address").address() == Some(factory.address))
        .and_then(|creation| topic_address(creation, 1))
        .ok_or_else(|| Error::node("the factory logged no Safe"))?;
    Ok(Json(json!({ "address": safe.to_string(), "owners": owners, "threshold": THRESHOLD })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Execute {
    safe: Address,
    to: Address,
    data: Bytes,
}

/// Two owners approve the transaction on chain, and the second then executes it.
pub async fn execute(sandbox: Shared, Body(Execute { safe, to, data }): Body<Execute>) -> Answer {
    let chain = &sandbox.chain;
    let mut signers = (chain.read(safe, getOwnersCall {}).await.ok())
        .filter(|owners| owners.len() >= THRESHOLD)
        .ok_or_else(|| Error::invalid(format!("{safe} is not a Safe with two signers")))?;
    signers.sort();
    signers.truncate(THRESHOLD);
    let nonce = chain.read(safe, nonceCall {}).await?;
    let proposal = getTransactionHashCall { to, data: data.clone(), nonce, ..Default::default() };
    let hash = chain.read(safe, proposal).await?;

    let mut signatures = Vec::new();
    for &signer in &signers {
        chain.set_ether(signer, ether(10)).await?;
        chain.mined(chain.send(signer, safe, approveHashCall { hash }).await?).await?;
        // Safe's form for an approved hash: the owner as r, no s, and 1 as v.
        signatures.extend([signer.into_word().as_slice(), &[0; 32], &[1]].concat());
    }
    let call =
        execTransactionCall { to, data, signatures: signatures.into(), ..Default::default() };
    let tx_hash = chain.send(signers[THRESHOLD - 1], safe, call).await?;
    chain.mined(tx_hash).await?;
    Ok(Json(json!({ "tx_hash": tx_hash, "safe_tx_hash": hash })))
}
