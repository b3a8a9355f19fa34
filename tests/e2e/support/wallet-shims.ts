// What MetaMask's streams expect of Node.
export { Buffer } from 'buffer/'

export const process = {
  env: {},
  nextTick: (task, ...args) => queueMicrotask(() => task(...args)),
}
