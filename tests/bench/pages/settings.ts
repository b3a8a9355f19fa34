// A team would compile these in. Here the server writes each visit's origins into the page.
const origin = (id: string) => new URL((document.getElementById(id) as HTMLLinkElement).href).origin

export const API_URL = origin('api')
export const NODE_URL = `${origin('node')}/rpc`
export const CHAIN_ID = 31337
export const USDC = '0x036CbD53842c5426634e7929541eC2318f3dCF7e'

export const token = decodeURIComponent(location.hash.replace('#/refund/', ''))
export const main = document.querySelector('main') as HTMLElement
