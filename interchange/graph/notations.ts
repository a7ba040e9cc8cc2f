// The network for other tools to draw. Nodes are numbered, so users' text is only ever inside a quoted label.
import { entryOf } from '../../kb/memo.ts';
import type { Network, NetworkNode } from './network.ts';
import { LIGHT, printable, type Stroke, STROKES } from './style.ts';

const namesOf = ({ nodes }: Network): Map<string, string> => new Map(nodes.map(({ id }, index) => [id, `n${index}`]));

const DOT_STYLES: Readonly<Record<Stroke, string>> = {
  flow: 'solid',
  cancel: 'dashed',
  read: 'dotted',
  change: 'bold',
};

const dotText = (text: string): string => printable(text).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;');

export function dotOf(network: Network): string {
  const names = namesOf(network);
  const levels = new Map<number, NetworkNode[]>();
  for (const node of network.nodes) entryOf(levels, node.level, () => []).push(node);
  const nodeLine = ({ id, kind, label, caption }: NetworkNode): string => {
    const [fill, outline] = LIGHT.nodes[kind];
    return `    ${names.get(id)} [label="${dotText(label)}\\n${caption}", fillcolor="${fill}", color="${outline}"];`;
  };
  return [
    'digraph network {',
    '  rankdir=LR;',
    '  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11];',
    '  edge [fontname="Helvetica", fontsize=9];',
    ...[...levels].flatMap(([level, nodes]) => [
      `  subgraph level${level} {`,
      '    rank=same;',
      ...nodes.map(nodeLine),
      '  }',
    ]),
    ...network.edges.map(({ from, to, roles }) => {
      const stroke = STROKES[roles[0]];
      const look = `style=${DOT_STYLES[stroke]}, color="${LIGHT.strokes[stroke]}"`;
      return `  ${names.get(from)} -> ${names.get(to)} [label="${roles.join(', ')}", ${look}];`;
    }),
    '}\n',
  ].join('\n');
}

const MERMAID_ARROWS: Readonly<Record<Stroke, string>> = { flow: '-->', cancel: '-.-x', read: '-.->', change: '==>' };

const mermaidText = (text: string): string =>
  printable(text).replace(/[^\p{L}\p{N} _/,]/gu, (char) => `#${char.codePointAt(0)};`);

export function mermaidOf(network: Network): string {
  const names = namesOf(network);
  return [
    'flowchart LR',
    ...network.nodes.map(
      ({ id, kind, label, caption }) => `  ${names.get(id)}("${mermaidText(label)}<br>${caption}"):::${kind}`,
    ),
    ...network.edges.map(
      ({ from, to, roles }) =>
        `  ${names.get(from)} ${MERMAID_ARROWS[STROKES[roles[0]]]}|${roles.join(', ')}| ${names.get(to)}`,
    ),
    ...Object.entries(LIGHT.nodes).map(
      ([kind, [fill, outline]]) => `  classDef ${kind} fill:${fill},stroke:${outline},color:${LIGHT.ink}`,
    ),
    '',
  ].join('\n');
}
