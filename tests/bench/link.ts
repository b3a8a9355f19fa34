// A slow line, made below HTTP so that nothing escapes it: not a preflight, not a handshake.
import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'

export const ROUND_TRIP_MS = 150
export const DOWN_KBIT = 1_600
export const UP_KBIT = 750
const PACKET_BYTES = 1_460

type Direction = { kbit: number; freeAt: number }

async function until(time: number): Promise<void> {
  while (performance.now() < time) await sleep(time - performance.now())
}

/** All its connections share the bandwidth, packet by packet. */
export class Link {
  isSlow = true
  #down: Direction = { kbit: DOWN_KBIT, freeAt: 0 }
  #up: Direction = { kbit: UP_KBIT, freeAt: 0 }

  /** Listens on a new port, which leads over this line to `port`. */
  async to(port: number) {
    const sockets: Socket[] = []
    const server = createServer({ noDelay: true }, (near) => {
      const far = connect({ port, host: '127.0.0.1', noDelay: true })
      sockets.push(near, far)
      // TCP's handshake takes a round trip before the first byte may leave.
      this.#carry(near, far, this.#up, performance.now() + ROUND_TRIP_MS)
      this.#carry(far, near, this.#down, 0)
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    return {
      port: (server.address() as AddressInfo).port,
      close() {
        server.close()
        for (const socket of sockets) socket.destroy()
      },
    }
  }

  #carry(from: Socket, to: Socket, direction: Direction, opensAt: number): void {
    let [sent, delivered] = [Promise.resolve(), Promise.resolve()]
    const send = async (packet: Buffer, readyAt: number) => {
      let arrivesAt = 0
      if (this.isSlow) {
        const beginsAt = Math.max(readyAt, direction.freeAt)
        direction.freeAt = beginsAt + (packet.length * 8) / direction.kbit
        arrivesAt = direction.freeAt + ROUND_TRIP_MS / 2
        await until(direction.freeAt)
      }
      delivered = delivered.then(() => until(arrivesAt)).then(() => void to.write(packet))
    }
    from.on('data', (bytes: Buffer) => {
      const readyAt = Math.max(performance.now(), this.isSlow ? opensAt : 0)
      for (let start = 0; start < bytes.length; start += PACKET_BYTES) {
        const packet = bytes.subarray(start, start + PACKET_BYTES)
        sent = sent.then(() => until(readyAt)).then(() => send(packet, readyAt))
      }
    })
    from.on('error', () => to.destroy())
    from.on('end', () => sent.then(() => delivered).then(() => to.end()))
  }
}
