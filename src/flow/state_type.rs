//! What each status promises about the rest of the state. The TypeScript union is generated from
//! this table, and the simulation holds every state to it.

use super::State;
use crate::refund::status::{
    MoneyMoved::{self, Maybe, No, Yes},
    Status,
};

/// The possible values of `moneyMoved`, and the fields that are never null.
pub fn promises(status: Status) -> (&'static [MoneyMoved], &'static [&'static str]) {
    match status {
        Status::Loading | Status::Refused => (&[No, Maybe], &[]),
        Status::Review => (&[No, Maybe], &["id", "terms"]),
        Status::Duplicate => (&[Maybe], &["id", "terms", "duplicate"]),
        Status::Signing | Status::Declined | Status::Unknown | Status::Pending => {
            (&[Maybe], &["id", "terms"])
        }
        Status::Confirming | Status::Refunded => {
            (&[Yes], &["id", "terms", "txHash", "explorerUrl"])
        }
        Status::Failed => (&[No], &["id", "terms"]),
        Status::Attention => (&[Maybe, Yes], &["id", "terms"]),
    }
}

pub fn keeps_its_promises(state: &State) -> bool {
    let (money, present) = promises(state.status);
    let is_present = |field: &&str| match *field {
        "id" => state.id.is_some(),
        "terms" => state.terms.is_some(),
        "duplicate" => state.duplicate.is_some(),
        "txHash" => state.tx_hash.is_some(),
        "explorerUrl" => state.explorer_url.is_some(),
        _ => false,
    };
    money.contains(&state.money_moved) && present.iter().all(is_present)
}

#[test]
fn typescript_matches() {
    use super::{Action, state::*};
    use crate::typescript::{assert_up_to_date, declare};

    let mut union = String::from("export type RefundState = Immutable<");
    for &status in Status::ALL {
        let (money, present) = promises(status);
        let money: Vec<_> = money.iter().map(|money| format!("{:?}", money.name())).collect();
        let fields: String =
            present.iter().map(|f| format!(", {f}: NonNullable<RefundFields[{f:?}]>")).collect();
        let (status, money) = (status.name(), money.join(" | "));
        union +=
            &format!("\n  | RefundFields & {{ status: {status:?}, moneyMoved: {money}{fields} }}");
    }
    assert_up_to_date(
        "refund.ts",
        &[
            "import type { Code, MoneyMoved, NetworkName, Status } from './types.ts'\n".into(),
            "type Immutable<T> = T extends object ? { readonly [K in keyof T]: Immutable<T[K]> } : T\n"
                .into(),
            declare::<Action>(),
            format!("export const ACTIONS = {:?} as const\n", Action::ALL.iter().map(|a| a.name()).collect::<Vec<_>>()),
            declare::<NoticeView>(),
            declare::<NetworkView>(),
            declare::<TermsView>(),
            declare::<WalletInfo>(),
            declare::<Movement>(),
            declare::<State>(),
            union + "\n>\n",
        ],
    );
}
