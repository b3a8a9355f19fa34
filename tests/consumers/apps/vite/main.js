import { mountRefund } from 'usdc-refund'

mountRefund(document.querySelector('#refund'), window.refundOptions)
