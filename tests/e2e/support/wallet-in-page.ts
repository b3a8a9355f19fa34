// MetaMask's own in-page provider, with the test process in the extension's place.
import { initializeProvider } from '@metamask/providers/initializeInpageProvider'
import { Duplex } from 'readable-stream'

export function install({ channel, name, announce, setGlobal }) {
  const connectionStream = new Duplex({
    objectMode: true,
    read() {},
    write(request, _, done) {
      window[channel](request).then((answer) =>
        connectionStream.push({ jsonrpc: '2.0', id: request.id, ...answer }),
      )
      done()
    },
  })
  window[`${channel}Notify`] = (message) => connectionStream.push({ jsonrpc: '2.0', ...message })
  const info = {
    uuid: channel.slice(-36),
    name,
    rdns: `test.${name.toLowerCase().replace(/\W/g, '')}`,
    icon: `data:image/svg+xml,${encodeURIComponent(
      '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="#f6851b"/></svg>',
    )}`,
  }
  initializeProvider({
    connectionStream,
    providerInfo: announce ? info : undefined,
    shouldSetOnWindow: setGlobal,
    shouldSendMetadata: false,
    shouldAnnounceCaip294: false,
  })
}
