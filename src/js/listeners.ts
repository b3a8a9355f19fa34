import { invalid } from './options.ts'

export type Listener<State> = (state: State) => void

export class Listeners<State> extends Set<Listener<State>> {
  /** Returns the function that unsubscribes. */
  subscribe(listener: Listener<State>): () => void {
    if (typeof listener !== 'function') invalid('"subscribe" must be given a function.')
    this.add(listener)
    return () => void this.delete(listener)
  }

  /** Later, so that a listener can call back in, and its exception stays its own. */
  tell(state: State, whom: Iterable<Listener<State>> = this): void {
    for (const listener of whom) queueMicrotask(() => this.has(listener) && listener(state))
  }
}
