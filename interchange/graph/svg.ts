// Draws a layout. Every style is scoped to the drawing's class, so that it can stand inside a page.
import { type Box, COLUMN_GAP, LABEL_SIZE, type Layout, type Line } from './layout.ts';
import type { NetworkEdge } from './network.ts';
import { DARK, LIGHT, type Palette, printable, type Stroke, STROKES } from './style.ts';

export interface SvgOptions {
  /** By default, the viewer's. */
  readonly theme?: 'light' | 'dark';
  /** A number to show on an edge, such as how many events have passed along it. */
  readonly countOf?: (edge: NetworkEdge) => number | undefined;
}

const SCOPE = 'situlog-network';
const [MARGIN, HEADER, FOOTER] = [COLUMN_GAP / 2, 52, 56];
const LEGEND: readonly (readonly [Stroke, string])[] = [
  ['flow', 'triggers, emits or sends'],
  ['cancel', 'cancels or ends'],
  ['read', 'is read by, or scopes'],
  ['change', 'changes'],
];
const LEGEND_STEP = 190;
const ARROW = 7;

const xml = (text: string): string => printable(text).replace(/[<>&"']/g, (char) => `&#${char.charCodeAt(0)};`);

const round = (value: number): number => Math.round(value * 10) / 10;

const scoped = (rules: readonly string[]): string => rules.map((rule) => `.${SCOPE} ${rule}`).join('\n');

const SHAPES = scoped([
  'text { font: 11px sans-serif; }',
  `text.label { font: ${LABEL_SIZE}px "DejaVu Sans Mono", Menlo, Consolas, monospace; }`,
  '.node text, .level text, text.count { text-anchor: middle; }',
  'text.count { paint-order: stroke; stroke-width: 4px; stroke-linejoin: round; }',
  '.node rect { stroke-width: 1.3px; }',
  '.line { fill: none; stroke-width: 1.3px; }',
  '.line.cancel { stroke-dasharray: 6 3; }',
  '.line.read { stroke-dasharray: 2 3; }',
  '.edge:hover .line { stroke-width: 3px; }',
]);

const colours = ({ paper, band, ink, faintInk, strokes, nodes }: Palette): string =>
  scoped([
    `.paper { fill: ${paper}; }`,
    `.level rect { fill: ${band}; }`,
    `text { fill: ${faintInk}; }`,
    `text.label { fill: ${ink}; }`,
    `text.count { fill: ${ink}; stroke: ${paper}; }`,
    `.reported { fill: ${ink}; stroke: ${paper}; }`,
    ...Object.entries(strokes).flatMap(([stroke, colour]) => [
      `.line.${stroke} { stroke: ${colour}; }`,
      `.arrow.${stroke} { fill: ${colour}; }`,
    ]),
    ...Object.entries(nodes).map(([kind, [fill, stroke]]) => `.${kind} rect { fill: ${fill}; stroke: ${stroke}; }`),
  ]);

function stylesFor(theme: SvgOptions['theme']): string {
  if (theme !== undefined) return colours(theme === 'dark' ? DARK : LIGHT);
  return `${colours(LIGHT)}\n@media (prefers-color-scheme: dark) {\n${colours(DARK)}\n}`;
}

const left = ({ x, width }: Box): number => round(x - width / 2);
const right = ({ x, width }: Box): number => round(x + width / 2);

const reportedMark = (x: number, y: number): string => `<circle class="reported" cx="${x}" cy="${y}" r="4.5"/>`;

const arrow = (stroke: Stroke, x: number, y: number, direction: 1 | -1): string =>
  `<path class="arrow ${stroke}" d="M${x} ${y}l${-ARROW * direction} -3.5v7z"/>`;

function drawBox(box: Box): string {
  const { node, text, width, height } = box;
  const [x, y, top] = [round(box.x), round(box.y), round(box.y - height / 2)];
  const corner = node.kind === 'producer' || node.kind === 'channel' ? 14 : 4;
  return [
    `<g class="node ${node.kind}" data-id="${xml(node.id)}">`,
    `<title>${xml(node.place === undefined ? node.label : `${node.label} (${node.place})`)}</title>`,
    `<rect x="${left(box)}" y="${top}" width="${width}" height="${height}" rx="${corner}"/>`,
    `<text class="label" x="${x}" y="${round(y - 2)}">${xml(text)}</text>`,
    `<text x="${x}" y="${round(y + 13)}">${node.caption}</text>`,
    box.reported ? reportedMark(right(box) - 2, top + 2) : '',
    '</g>',
  ].join('');
}

/** Spreads the ends of the lines along each box's side, in the order that keeps them from crossing there. */
function portsOf(lines: readonly Line[], side: 'low' | 'high'): Map<Line, number> {
  const heading = (line: Line): number =>
    (side === 'low' ? (line.passes[0] ?? line.high) : (line.passes.at(-1) ?? line.low)).y;
  const byBox = new Map(lines.map((line): [Box, Line[]] => [line[side], []]));
  for (const line of lines.toSorted((a, b) => heading(a) - heading(b))) byBox.get(line[side])!.push(line);
  return new Map(
    [...byBox].flatMap(([{ y, height }, own]) => {
      const step = Math.min(9, (height - 12) / own.length);
      return own.map((line, index): [Line, number] => [line, round(y + step * (index - (own.length - 1) / 2))]);
    }),
  );
}

function drawEdges(edges: readonly NetworkEdge[], parts: readonly string[]): string {
  const title = edges.map(({ from, to, roles }) => `${from} → ${to}: ${roles.join(', ')}`).join('; ');
  return `<g class="edge"><title>${xml(title)}</title>${parts.join('')}</g>`;
}

function drawCount(edge: NetworkEdge, x: number, y: number, { countOf }: SvgOptions): string {
  const count = countOf?.(edge);
  return count === undefined
    ? ''
    : `<text class="count" x="${x}" y="${round(y + 4)}">${count.toLocaleString('en')}</text>`;
}

function drawLoop(box: Box, edge: NetworkEdge, options: SvgOptions): string {
  const [stroke, x, top] = [STROKES[edge.roles[0]], left(box), round(box.y - box.height / 2)];
  return drawEdges(
    [edge],
    [
      `<path class="line ${stroke}" d="M${x + 16} ${top}c0 -12 -36 -12 -32 0q2 5 10 5"/>`,
      arrow(stroke, x, top + 5, 1),
      drawCount(edge, x - 20, top - 8, options),
    ],
  );
}

/** A line runs level through each column, and bends only in the gaps, so it never crosses a box. */
function drawLine(
  line: Line,
  [start, end]: readonly [number, number],
  columns: readonly Box[],
  options: SvgOptions,
): string {
  const { low, high, upward, downward, passes } = line;
  const heights = [start, ...passes.map(({ y }) => round(y)), end];
  const bends = heights.slice(1).map((y, index) => {
    const from = right(columns[low.node.level + index]!) + ARROW;
    const to = left(columns[low.node.level + index + 1]!) - ARROW;
    const middle = round((from + to) / 2);
    return `H${from}C${middle} ${heights[index]} ${middle} ${y} ${to} ${y}`;
  });
  const edges = [upward, downward].filter((edge) => edge !== undefined);
  const strokes = edges.map(({ roles }) => STROKES[roles[0]]);
  const stroke = strokes.find((one) => one !== 'read') ?? 'read';
  return drawEdges(edges, [
    `<path class="line ${stroke}" d="M${right(low)} ${start}${bends.join('')}H${left(high) - 2}"/>`,
    upward ? arrow(strokes[0]!, left(high), end, 1) : '',
    downward ? arrow(strokes.at(-1)!, right(low), start, -1) : '',
    upward ? drawCount(upward, left(high) - MARGIN, (end + heights.at(-2)!) / 2, options) : '',
    downward ? drawCount(downward, right(low) + MARGIN / 2, start - 8, options) : '',
  ]);
}

function drawLevel(box: Box, height: number): string {
  const band = `<rect x="${left(box) - 10}" y="${10 - HEADER}" width="${box.width + 20}" height="${round(height) + HEADER + 4}" rx="8"/>`;
  return `<g class="level">${band}<text x="${round(box.x)}" y="${30 - HEADER}">level ${box.node.level}</text></g>`;
}

function drawLegend(y: number): string {
  const caption = (x: number, text: string): string => `<text x="${x}" y="${y + 4}">${text}</text>`;
  const keys = LEGEND.map(([stroke, text], index) => {
    const x = index * LEGEND_STEP;
    return `<path class="line ${stroke}" d="M${x} ${y}h26"/>${arrow(stroke, x + 32, y, 1)}${caption(x + 38, text)}`;
  });
  const x = LEGEND.length * LEGEND_STEP - 60;
  return `<g class="legend">${keys.join('')}${reportedMark(x, y)}${caption(x + 12, 'reported to consumers, as records')}</g>`;
}

export function svgOf(layout: Layout, options: SvgOptions = {}): string {
  const columns: Box[] = [];
  for (const box of layout.boxes) columns[box.node.level] = box;
  const spans = layout.lines.filter(({ low, high }) => low !== high);
  const [starts, ends] = [portsOf(spans, 'low'), portsOf(spans, 'high')];
  const width = Math.ceil(Math.max(layout.width, (LEGEND.length + 0.8) * LEGEND_STEP) + 2 * MARGIN);
  const height = Math.ceil(layout.height + HEADER + FOOTER);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" class="${SCOPE}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    '<title>Event processing network</title>',
    `<style>\n${SHAPES}\n${stylesFor(options.theme)}\n</style>`,
    '<rect class="paper" width="100%" height="100%"/>',
    `<g transform="translate(${MARGIN} ${HEADER})">`,
    ...columns.map((box) => drawLevel(box, layout.height)),
    ...layout.lines.map((line) =>
      line.low === line.high
        ? drawLoop(line.low, line.upward!, options)
        : drawLine(line, [starts.get(line)!, ends.get(line)!], columns, options),
    ),
    ...layout.boxes.map(drawBox),
    drawLegend(round(layout.height) + 36),
    '</g>',
    '</svg>\n',
  ].join('\n');
}
