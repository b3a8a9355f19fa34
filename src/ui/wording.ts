import type { Code, MoneyMoved, Status } from '../js/generated/types.ts'

const AGAIN = 'Start the refund again from the shop.'
const UNSAFE = 'It cannot be sent. Tell P2Flux support.'
const ASK_SHOP = 'The transfer is on chain, but the verifier'

/** `{value}` is the notice's value, and `{cause}` the wording of its cause. */
const NOTICES = {
  unreachable: 'no connection',
  timed_out: 'no answer in time',
  empty_answer: 'an empty answer',
  not_json: 'a web page or other text instead of JSON',
  bad_answer: 'an answer that makes no sense',
  server_error: 'a server error',
  rate_limited: 'too many requests',
  other_chain: 'it is on another chain',
  lagging: 'it is behind the chain',
  range_too_small: 'it searches too few blocks at a time',

  api_unavailable: 'The refund could not be loaded from {value}: {cause}.',
  node_unavailable: 'The chain could not be read from {value}: {cause}. Still trying.',
  verifier_unavailable: `${ASK_SHOP} could not be asked: {cause}.`,

  token_empty: `This link has no refund token. ${AGAIN}`,
  token_too_long: `This link's token is over 8,192 characters long. ${AGAIN}`,
  token_wrong_kind: `This link's token is not a refund token. ${AGAIN}`,
  token_is_capability:
    'This is a subscription token, which can charge money. Keep it on the server.',
  token_bad_encoding: `This link is damaged: its token is badly encoded. ${AGAIN}`,
  token_invalid: `This link's token is not valid. It may be cut short, or for another network. ${AGAIN}`,
  token_expired: `This link has expired. ${AGAIN}`,
  api_refused: `P2Flux refused this refund ({value}). ${AGAIN}`,
  terms_field: `The refund's "{value}" is missing or unreadable. ${UNSAFE}`,
  terms_chain: `The refund is for another chain ({value}). ${AGAIN}`,
  terms_token: `The refund is in another token than USDC ({value}). ${UNSAFE}`,
  terms_amounts_disagree: `The refund's two amounts disagree. ${UNSAFE}`,
  terms_amount_zero: `The refund's amount is zero. ${AGAIN}`,
  payer_is_zero: `The refund would go to the zero address. ${UNSAFE}`,
  payer_is_merchant: `The refund would go to the wallet that sends it. ${UNSAFE}`,
  payer_is_token: `The refund would go to the USDC contract. ${UNSAFE}`,
  merchant_not_allowed: `The refund is from {value}, which is not one of this shop's wallets. ${AGAIN}`,
  terms_changed:
    "The refund differs from this browser's record of it. Check your wallet's activity before you start it again.",
  resume_unknown: 'This browser has no record of that refund. Open it where it was sent.',
  payment_missing: `The original transaction holds no payment from this customer to this wallet. ${UNSAFE}`,
  payment_exceeded: `The refund is more than the {value} USDC that was paid. ${AGAIN}`,

  resolving: 'Loading the refund…',
  checking: 'Checking the balance and earlier refunds…',
  follow_only: `This page only follows the refund, and cannot send. ${AGAIN}`,
  journal_unavailable:
    "This browser's storage is not working ({value}), so a second payment could not be prevented and nothing new is sent. Allow site data, or free some space.",
  journal_unreadable:
    "This browser's record of the refund is damaged, or from a newer version. Check your wallet's activity before you start it again.",
  other_refund_open: 'An equal refund to this customer is still under way. Wait for it to end.',
  usdc_missing: 'The node shows no USDC contract on this chain. Try again later.',
  usdc_paused: 'Circle has paused all USDC transfers. Try again later.',
  usdc_short: 'The sending wallet is {value} USDC short. Add USDC on this network.',
  merchant_blacklisted: 'Circle has blacklisted the sending wallet, so it cannot send USDC.',
  payer_blacklisted:
    "Circle has blacklisted the customer's wallet, so it cannot receive USDC. Contact the customer.",
  simulation_failed: 'A trial run of the transfer failed. Try again later.',
  shop_waiting: 'Waiting for the shop…',
  shop_declined: 'The shop stopped this send: the order may be refunded elsewhere. Check it there.',
  shop_failed:
    'The shop did not confirm this send. Try again, or start from the shop if you have left its page.',
  wallet_missing:
    "No wallet found. Install one, such as MetaMask, or open this link in your wallet app's browser.",
  wallet_disconnected: 'Connect the sending wallet.',
  wallet_connecting: 'Approve the connection in your wallet.',
  wallet_refused: 'The wallet declined to connect. Try again when you are ready.',
  wallet_busy: 'Your wallet already has a request waiting. Open it.',
  wallet_silent: 'The wallet did not answer. Unlock it, and connect again.',
  wallet_failed: 'The wallet reported an error. Unlock it, and connect again.',
  wallet_wrong_account:
    'Your wallet is on another account, {value}. Select the sending wallet in it.',
  wallet_wrong_chain: 'Your wallet is on another network. Connect to switch it to {value}.',
  wallet_switch_failed: 'The wallet did not switch network. Select {value} in it.',
  safe_ready: 'The sending wallet is a contract. If it is a Safe, send from there.',
  risks_open: 'Read this before you send.',
  ready: 'Ready to send. A transfer cannot be called back.',

  lookback_incomplete:
    'The last hour could not be searched for an earlier refund (the node: {cause}). Check that you have not sent it already.',
  payment_unchecked:
    'No node has the original payment, so the recipient could not be checked against it.',
  payment_unknown_contract:
    'The original payment went through an unknown contract, so the recipient could not be checked against it.',
  payment_overrun: 'With the earlier transfers, this is {value} USDC more than the customer paid.',
  shop_silent:
    'The shop is not answering, so it can neither lock this order nor learn of the refund.',
  wallet_has_pending: 'The sending wallet has a transaction pending, which may be this refund.',
  equal_record_unreadable:
    "This browser's record of an equal refund is unreadable. Check that you have not sent this one already.",

  duplicate_transfer: 'This wallet has already sent the customer this amount. Is it this refund?',
  duplicate_refund: 'This browser has already sent the customer this amount. Is it this refund?',
  duplicate_attempt:
    'This browser has already tried to send the customer this amount, and it may still arrive. Is it this refund?',
  signing: 'Approve the transfer in your wallet, once only.',
  declined: 'Your wallet reported that you declined. Check its activity before you send again.',
  no_answer: 'The wallet has not answered. Watching the chain for the transfer.',
  unusable_answer: 'The wallet gave no transaction, but may have sent one. Watching the chain.',
  no_transfer_in_receipt:
    'The transaction ended without the transfer, which a smart wallet can still make. Watching the chain.',
  pending: 'Sent. Waiting for the transfer to appear on chain.',
  pending_safe:
    "Import the downloaded file in your Safe's Transaction Builder, once only. If you close this page, reopen the refund when the signers are done.",
  pending_phone: 'Waiting for the transfer from your phone.',
  reorged: "The transfer's block was replaced. Waiting for it to appear again.",
  confirming: 'The transfer is on chain. It settles in a few seconds.',
  refunded_verified: 'The refund is confirmed on chain and verified.',
  refunded_on_chain: 'The refund is confirmed on chain.',
  reverted: 'The transaction reverted, so the customer got nothing.',
  cancelled: 'The transaction was cancelled in the wallet, so the customer got nothing.',
  verify_mismatch:
    'The verifier says that this transaction is not the refund. Check it in the explorer, and do not send again.',
  paid_from_other_account:
    'The customer got this amount from another account, which P2Flux will not verify. Settle the order by hand, and do not send again.',
  paid_twice: 'The customer got this amount twice. Ask them to return one of the transfers.',

  eth_low: 'The sending wallet may have too little ETH for the network fee.',
  earlier_attempt: 'An earlier attempt was never accounted for. If it arrives, you pay twice.',
  prompt_still_open:
    'Your wallet may still show a request for this refund. Approve it once at most.',
  reject_leftover: 'The refund is paid. Reject any request for it that is still in your wallet.',
  keep_open: 'Keep this window open, so that the shop is told.',
  shop_not_told: 'The shop has not been told. Record the transaction there.',
  verifier_refused: `${ASK_SHOP} refused to check it ({value}).`,
  verifier_slow: `${ASK_SHOP} has not seen it yet.`,
  hash_unreadable: 'That holds no transaction hash. A hash has 64 letters and digits after 0x.',
  hash_unknown:
    'No mined transaction has that hash. From a Safe, use the hash shown after execution.',
  hash_not_this_refund:
    'That transaction does not send this amount from this wallet to this customer.',
  hash_already_credited: 'That transfer already counts as another refund.',
  hash_older:
    'That transfer is older than this attempt. Confirm that nothing is pending, and you can then choose it.',
  wallet_moved: 'Your wallet changed account or network. Reject the request in it.',
  still_pending:
    'The earlier transaction is still pending. Wait for it, or cancel it in your wallet.',
} satisfies Record<Code, string>

const STANDINGS = {
  title_loading: 'Refund',
  title_refused: 'This refund cannot be sent',
  title_review: 'Review the refund',
  title_duplicate: 'Was this already sent?',
  title_signing: 'Confirm in your wallet',
  title_declined: 'Declined in the wallet',
  title_unknown: 'Looking for the transfer',
  title_pending: 'Waiting for the transfer',
  title_confirming: 'Confirming',
  title_refunded: 'Refunded',
  title_failed: 'Not sent',
  title_attention: 'This refund needs attention',
  money_no: 'This browser has sent no money for this refund.',
  money_maybe: 'Money may have moved. Do not refund by another route.',
  money_yes: 'The money has been sent.',
} satisfies Record<`title_${Status}` | `money_${MoneyMoved}`, string>

const LABELS = {
  step_review: 'Review',
  step_send: 'Send',
  step_confirm: 'Confirm',
  to_the_payer: 'Back to the wallet that paid',
  of_payment: 'Refunding {amount} of {paid} USDC paid',
  of_payment_on: 'Refunding {amount} of {paid} USDC paid on {date}',
  label_to: 'To',
  label_from: 'From',
  label_network: 'Network',
  label_time_left: 'Time left',
  label_reference: "Shop's label",
  label_transaction: 'Transaction',
  test_network: 'Test network',
  scanning: 'Searching the chain',
  sent_since: 'Sent to this customer since the payment',
  only_your_own: 'Send only a refund that you started yourself.',
  looked_back: 'Searched for earlier refunds back to {date}.',
  copy: 'Copy',
  copied: 'Copied',
  copy_failed: 'Could not copy',
  copy_link: 'Copy the link',
  copy_status_link: "Copy the customer's status link",
  connect: 'Connect {name}',
  connect_wallet: 'Connect wallet',
  send: 'Send refund',
  retry: 'Retry',
  accept_risks: 'I understand, continue',
  send_from_safe: 'Send from a Safe',
  download_again: 'Download the file again',
  continue_on_phone: 'Continue on your phone',
  qr_text: "Scan this with your wallet app, and open it in the wallet's browser.",
  qr_failed: 'The QR code could not be made. Copy the link instead.',
  adopt: 'This is that refund',
  different_check: 'I checked: the customer is owed both',
  different: 'This is a different refund',
  recovery: 'Not showing up?',
  already_refunded: 'Already refunded?',
  hash_label: 'Transaction hash or explorer link',
  check_hash: 'Check this transaction',
  release_check: 'I checked my wallet: nothing is pending',
  release_check_safe: 'I checked my Safe: nothing is pending',
  release_check_other: "I checked the other refund's wallet or Safe: nothing is pending",
  release_check_phone: 'I checked my phone: nothing is pending',
  release: 'Search again, then unlock sending',
}

export type MessageKey = keyof (typeof NOTICES & typeof STANDINGS & typeof LABELS)
export const WORDING: Readonly<Record<MessageKey, string>> = { ...NOTICES, ...STANDINGS, ...LABELS }

/** Replacements for the module's wording. They may use the `{names}` that the originals use. */
export type Messages = { readonly [Key in MessageKey]?: string }
export type Say = (key: MessageKey, values?: Record<string, string> | null) => string

export function sayWith(messages: Messages = {}): Say {
  return (key, values) =>
    (messages[key] ?? WORDING[key]).replace(/\{(\w+)\}/g, (name, inner) => values?.[inner] ?? name)
}
