const wallet = (digit: string) => `0x${digit.repeat(40)}`
const hash = (digits: string) => `0x${digits.repeat(32)}`

/** Made-up refunds of the last hours, so that trying the file needs only a short search. */
export function sampleFile(): Blob {
  const row = (reference: string, payer: string, amount: string, hoursAgo: number, tx = '') => {
    const owedAt = new Date(Date.now() - hoursAgo * 3_600_000).toISOString().replace(/\.\d+/, '')
    return [reference, wallet('1'), wallet(payer), amount, owedAt, tx].join()
  }
  const lines = [
    'reference,merchant,payer,amount,owed_at,refund_hash',
    row('Order 1042', '2', '12.50', 4, hash('a1')),
    row('Order 1057', '3', '4.00', 3),
    row('Order 1063', '4', '1250.75', 2, 'backfill:2781'),
    row('Order 1071', '2', '0.125', 1, `https://basescan.org/tx/${hash('b2')}`),
  ]
  return new Blob([`${lines.join('\r\n')}\r\n`], { type: 'text/csv' })
}
