// A server component, so the package's own 'use client' has to do the work.
import { RefundCard } from 'usdc-refund/react'

export const dynamic = 'force-dynamic'

export default function Page() {
  return <RefundCard {...JSON.parse(process.env.REFUND_OPTIONS)} />
}
