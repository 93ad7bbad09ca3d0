import { Markup } from './markup.ts';

export const STYLE = new Markup(`
:root { color-scheme: light dark; --ink: #1c2128; --soft: #59636e; --paper: #fff; --well: #f4f6f8; --line: #d8dee4;
  --bar: #3573c7; --good: #1a7f37; --bad: #c4262e; }
@media (prefers-color-scheme: dark) { :root { --ink: #e3e8ee; --soft: #97a1ad; --paper: #12161c; --well: #1b212a;
  --line: #323a46; --bar: #5b9cf0; --good: #4fc26b; --bad: #ff7b72; } }
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 2rem 1rem 4rem; max-width: 62rem; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.7rem; overflow-wrap: anywhere; }
h2 { margin: 2.4rem 0 .6rem; font-size: 1.15rem; }
p { margin: .4rem 0; overflow-wrap: anywhere; }
.soft, th, dt { color: var(--soft); }
.good { color: var(--good); } .bad { color: var(--bad); }
.facts { display: grid; grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); gap: .6rem; margin: 1.2rem 0; }
.facts div { padding: .6rem .8rem; border-radius: 6px; background: var(--well); }
dt { font-size: .82rem; } dd { margin: 0; } .facts dd { font-size: 1.25rem; font-weight: 600; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { font-size: .82rem; font-weight: 500; white-space: nowrap; }
.number { text-align: right; white-space: nowrap; }
.name { white-space: nowrap; }
.tag { padding: 0 .4rem; border: 1px solid var(--line); border-radius: 1rem; color: var(--soft); font-size: .75rem; }
.meter { display: flex; align-items: center; gap: .6rem; min-width: 6rem; }
.track { position: relative; flex: 1; height: .6rem; border-radius: 2px; background: var(--well); }
.track i { position: absolute; height: 100%; border-radius: 2px; background: var(--bar); }
summary { padding: .4rem 0; cursor: pointer; overflow-wrap: anywhere; }
.query summary { color: var(--soft); font-size: .82rem; }
.sample { border-bottom: 1px solid var(--line); }
.sample dl { margin: 0 0 1rem; }
pre { margin: .1rem 0 .5rem; padding: .5rem .7rem; border-radius: 6px; background: var(--well);
  font: 13px/1.45 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
`);
