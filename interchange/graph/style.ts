// What all the drawn formats share.
import type { NodeKind, Role } from './network.ts';

export type Stroke = 'flow' | 'cancel' | 'read' | 'change';

export const STROKES: Readonly<Record<Role, Stroke>> = {
  triggers: 'flow',
  emits: 'flow',
  sends: 'flow',
  reports: 'read',
  cancels: 'cancel',
  changes: 'change',
  scopes: 'read',
  reads: 'read',
};

export interface Palette {
  readonly paper: string;
  readonly band: string;
  readonly ink: string;
  readonly faintInk: string;
  readonly strokes: Readonly<Record<Stroke, string>>;
  /** Fill and outline. */
  readonly nodes: Readonly<Record<NodeKind, readonly [string, string]>>;
}

export const LIGHT: Palette = {
  paper: '#ffffff',
  band: '#f5f7f9',
  ink: '#1c2128',
  faintInk: '#535c66',
  strokes: { flow: '#4a5562', cancel: '#c9372c', read: '#8590a0', change: '#b36200' },
  nodes: {
    producer: ['#dcf5e3', '#2a8747'],
    rule: ['#dcebff', '#2f6fd0'],
    context: ['#d7f3f4', '#1b858c'],
    situation: ['#eadfff', '#7a4fd0'],
    condition: ['#eef0f3', '#77818d'],
    facts: ['#fdf3cf', '#a07c00'],
    reaction: ['#ffe5cc', '#c4650a'],
    constraint: ['#ffe0de', '#c9372c'],
    channel: ['#fbdff0', '#b53d88'],
    consumer: ['#eef0f3', '#4a5562'],
  },
};

export const DARK: Palette = {
  paper: '#11151b',
  band: '#181e26',
  ink: '#e9eef4',
  faintInk: '#aab4c0',
  strokes: { flow: '#b4bfcc', cancel: '#ff8078', read: '#75818f', change: '#eda74e' },
  nodes: {
    producer: ['#15351f', '#4fbf73'],
    rule: ['#162d50', '#69a5ff'],
    context: ['#11363a', '#48c0c8'],
    situation: ['#2e2152', '#b08cff'],
    condition: ['#272e38', '#8f9aa7'],
    facts: ['#3a3110', '#d4b03c'],
    reaction: ['#43280f', '#f59a48'],
    constraint: ['#481c1b', '#ff8078'],
    channel: ['#421a35', '#ee7fc3'],
    consumer: ['#272e38', '#b4bfcc'],
  },
};

/** Shows the characters that XML cannot hold, or that would steer a terminal or turn the text around. */
export const printable = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu,
    (char) => `\\x${char.charCodeAt(0).toString(16)}\\`,
  );
