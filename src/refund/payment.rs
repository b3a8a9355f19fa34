//! Reads the original payment from its receipt. It can refuse a refund, never direct one.

use super::{
    amount::Amount,
    erc20::{self, Transfer},
    json::Json,
    network::Network,
    terms::Terms,
};
use alloy_primitives::{Address, keccak256};

const PAID: &str = "Paid(bytes32,address,address,uint256,uint256)";
const SPONSORED_PAID: &str =
    "SponsoredPaid(bytes32,address,address,uint256,uint256,uint256,uint256)";
const SUBSCRIPTION_CHARGED: &str =
    "SubscriptionCharged(bytes32,address,address,uint256,uint256,uint256,uint256,uint256)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Payment {
    pub payer: Address,
    pub merchant: Address,
    /// The most that may be refunded: the price, without gas that the payer reimbursed.
    pub ceiling: Amount,
    /// The event's first topic: the payment's reference, or the subscription's id.
    pub reference: alloy_primitives::B256,
    /// Set for a subscription's charge.
    pub period_index: Option<u64>,
}

/// Every P2Flux payment in a receipt.
pub fn payments_in(receipt: &Json, network: &Network) -> Vec<Payment> {
    let mut payments = Vec::new();
    let mut unclaimed_transfers = Vec::new();
    for log in receipt.get("logs").items() {
        if let Some(transfer) = Transfer::from_log(log, &network.usdc) {
            unclaimed_transfers.push(transfer);
        } else if let Some(payment) = read_event(log, &unclaimed_transfers, network) {
            payments.push(payment);
            unclaimed_transfers.clear();
        }
    }
    payments
}

fn read_event(log: &Json, transfers_before: &[Transfer], network: &Network) -> Option<Payment> {
    network.payment_contracts.contains(&log.get("address").address()?).then_some(())?;
    let event = log.get("topics").at(0).hash()?;
    let (second, third) = (erc20::topic_address(log, 2)?, erc20::topic_address(log, 3)?);
    let word = |index| erc20::word(log.get("data"), index);

    let (payer, merchant, price_words, period_index): (_, _, &[usize], _) =
        if event == keccak256(PAID) && third == network.usdc {
            // The event names no payer, and the transaction's sender may be a relayer.
            let net = Amount(word(0)?);
            let paid = transfers_before.iter().rfind(|t| t.to == second && t.amount == net)?;
            (paid.from, second, &[0, 1], None)
        } else if event == keccak256(SPONSORED_PAID) {
            (third, second, &[0, 1, 3], None)
        } else if event == keccak256(SUBSCRIPTION_CHARGED) {
            (second, third, &[1, 2, 3], word(0))
        } else {
            return None;
        };
    let mut ceiling = Amount(0);
    for &index in price_words {
        ceiling = ceiling.plus(Amount(word(index)?));
    }
    let reference = log.get("topics").at(1).hash()?;
    Some(Payment { payer, merchant, ceiling, reference, period_index })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaymentCheck {
    /// The refund fits. Holds all that this payer paid this merchant in the receipt.
    Covers(Amount),
    /// The refund is larger than the largest payment, which this holds.
    Exceeds(Amount),
    /// Enough USDC left the payer and some reached the merchant, through a contract not on our list.
    UnknownContract,
    Missing,
}

pub fn check_payment(receipt: &Json, network: &Network, terms: &Terms) -> PaymentCheck {
    let (mut total, mut largest, mut merchant_was_paid) = (Amount(0), Amount(0), false);
    for payment in payments_in(receipt, network) {
        merchant_was_paid |= payment.merchant == terms.merchant;
        if (payment.payer, payment.merchant) == (terms.payer, terms.merchant) {
            total = total.plus(payment.ceiling);
            largest = largest.max(payment.ceiling);
        }
    }
    if largest >= terms.amount {
        PaymentCheck::Covers(total)
    } else if largest.0 > 0 {
        PaymentCheck::Exceeds(largest)
    } else if !merchant_was_paid && could_be_a_payment(receipt, network, terms) {
        PaymentCheck::UnknownContract
    } else {
        PaymentCheck::Missing
    }
}

fn could_be_a_payment(receipt: &Json, network: &Network, terms: &Terms) -> bool {
    let (mut spent, mut reached_merchant, mut other_contract) = (Amount(0), false, false);
    for log in receipt.get("logs").items() {
        other_contract |= log.get("address").address() != Some(network.usdc);
        if let Some(transfer) = Transfer::from_log(log, &network.usdc) {
            reached_merchant |= transfer.to == terms.merchant;
            if transfer.from == terms.payer {
                spent = spent.plus(transfer.amount);
            }
        }
    }
    other_contract && reached_merchant && spent >= terms.amount
}
