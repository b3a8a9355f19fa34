//! Reading the original payment. The events are encoded by alloy, from their declarations.

use crate::samples::*;
use alloy_primitives::{Address, B256, U256};
use alloy_sol_types::{SolEvent, sol};
use serde_json::Value;
use usdc_refund::refund::{
    amount::Amount,
    payment::{PaymentCheck, PaymentCheck::*, check_payment},
};

sol! {
    event Paid(bytes32 indexed id, address indexed recipient, address indexed token, uint256 net, uint256 fee);
    event SponsoredPaid(bytes32 indexed id, address indexed recipient, address indexed payer, uint256 net, uint256 fee, uint256 networkFee, uint256 fixedNetworkFee);
    event SubscriptionCharged(bytes32 indexed id, address indexed payer, address indexed recipient, uint256 period, uint256 net, uint256 fee, uint256 networkFee, uint256 gas);
}

fn emitted(event: impl SolEvent) -> Value {
    let data = event.encode_log_data();
    log(base().payment_contracts[0], data.topics(), &data.data)
}

/// A payment of `net` and a fee of 100.
fn paid(payer: Address, net: u64) -> [Value; 3] {
    let (id, token, fee) = (B256::ZERO, base().usdc, U256::from(100));
    let event = Paid { id, recipient: MERCHANT, token, net: U256::from(net), fee };
    [transfer_log(payer, MERCHANT, net), transfer_log(payer, STRANGER, 100), emitted(event)]
}

fn sponsored() -> Value {
    let [net, fee, gas, fixed] = [3_000_000, 100, 20, 3].map(U256::from);
    let (id, recipient, payer) = (B256::ZERO, MERCHANT, PAYER);
    emitted(SponsoredPaid {
        id,
        recipient,
        payer,
        net,
        fee,
        networkFee: gas,
        fixedNetworkFee: fixed,
    })
}

fn charged() -> Value {
    let [period, net, fee, network, gas] = [7, 3_000_000, 100, 20, 3].map(U256::from);
    let (id, recipient, payer) = (B256::ZERO, MERCHANT, PAYER);
    emitted(SubscriptionCharged {
        id,
        payer,
        recipient,
        period,
        net,
        fee,
        networkFee: network,
        gas,
    })
}

pub fn all_three() -> Value {
    receipt(paid(PAYER, 3_000_000).into_iter().chain([sponsored(), charged()]))
}

fn check(logs: impl IntoIterator<Item = Value>) -> PaymentCheck {
    check_payment(&receipt(logs).into(), &base(), &terms())
}

#[test]
fn each_event_has_its_own_ceiling() {
    assert_eq!(check(paid(PAYER, 3_000_000)), Covers(Amount(3_000_100)));
    assert_eq!(check([sponsored()]), Covers(Amount(3_000_103)));
    assert_eq!(check([charged()]), Covers(Amount(3_000_120)));
    assert_eq!(check_payment(&all_three().into(), &base(), &terms()), Covers(Amount(9_000_323)));
}

#[test]
fn the_ceiling_is_exact() {
    assert_eq!(check(paid(PAYER, UNITS - 100)), Covers(Amount(UNITS)));
    assert_eq!(check(paid(PAYER, UNITS - 101)), Exceeds(Amount(UNITS - 1)));
}

#[test]
fn several_payments_keep_their_own_payers() {
    let both = |first, second| check([first, second].into_iter().flatten());
    assert_eq!(both(paid(STRANGER, UNITS), paid(PAYER, UNITS)), Covers(Amount(UNITS + 100)));
    assert_eq!(both(paid(PAYER, 900), paid(STRANGER, UNITS)), Exceeds(Amount(1_000)));
    assert_eq!(both(paid(PAYER, 2_000_000), paid(PAYER, 2_000_000)), Exceeds(Amount(2_000_100)));
    assert_eq!(check(paid(STRANGER, UNITS)), Missing);
}

#[test]
fn an_event_from_another_contract_proves_no_payment() {
    let forged = |event| with(event, "address", STRANGER.to_string());
    assert_eq!(check([forged(sponsored()), forged(charged())]), Missing);
    let [net, fee, event] = paid(PAYER, UNITS);
    assert_eq!(check([net.clone(), fee.clone(), forged(event.clone())]), UnknownContract);
    assert_eq!(check([forged(net), fee, event]), Missing);
}

#[test]
fn a_plain_transfer_is_no_payment() {
    assert_eq!(check([transfer_log(PAYER, MERCHANT, UNITS)]), Missing);
}
