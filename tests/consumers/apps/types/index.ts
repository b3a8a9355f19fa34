export * as main from 'usdc-refund'
export * as hosted from 'usdc-refund/hosted'
export * as opener from 'usdc-refund/opener'
export * as react from 'usdc-refund/react'
