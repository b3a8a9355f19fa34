/** Filled in when the demo's server bundles a script. */
declare const SETTINGS: import('./server/index.ts').Settings

declare module '*.html' {
  const text: string
  export default text
}
