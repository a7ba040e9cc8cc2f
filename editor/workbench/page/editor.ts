// The text editor. All changes to the rules go through it, so that each can be undone.
import { autocompletion, closeBrackets, type CompletionSource, snippetCompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { lintGutter, lintKeymap, setDiagnostics } from '@codemirror/lint';
import { EditorState, RangeSetBuilder } from '@codemirror/state';
import { Decoration, EditorView, highlightActiveLine, keymap, lineNumbers } from '@codemirror/view';
import { effect, signal } from '@preact/signals';
import { isOperator } from '../../../logic/operators.ts';
import { tokensOf } from '../../../logic/reader/read.ts';
import { complete } from '../../language/completion.ts';
import { survey } from '../../language/survey.ts';
import { loaderOf } from '../protocol.ts';
import { notice, problems, type RuleDocument, rules, session } from './state.ts';

const STYLED = ['variable', 'number', 'quoted', 'comment', 'keyword'];
const STYLES = new Map(STYLED.map((type) => [type, Decoration.mark({ class: `token-${type}` })]));

export const caret = signal(0);

const highlighting = EditorView.decorations.compute(['doc'], ({ doc }) => {
  const ranges = new RangeSetBuilder<Decoration>();
  for (const { type, text, offset } of tokensOf(doc.toString())) {
    const style = STYLES.get(type === 'name' && isOperator(text) ? 'keyword' : type);
    if (style) ranges.add(offset, offset + text.length, style);
  }
  return ranges.finish();
});

const completions: CompletionSource = (context) => {
  if (!context.explicit && !context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*/u)) return null;
  const { file, text } = rules.value;
  const surveyed = survey({ file, text }, loaderOf(session.value.loaded));
  const { from, items } = complete(surveyed, { file, offset: context.pos });
  const options = items.map(({ label, parameters, detail, documentation: info }) => {
    const blanks = parameters.map((name) => `\${${name.replace(/[{}]/g, '')}}`).join(', ');
    return snippetCompletion(label.replace(/[{}]/g, '\\$&') + (blanks && `(${blanks})`), { label, detail, info });
  });
  return { from, options, validFor: /^[\p{L}\p{N}_]+$/u };
};

const extensions = [
  lineNumbers(),
  lintGutter(),
  history(),
  closeBrackets(),
  highlightActiveLine(),
  highlighting,
  autocompletion({ override: [completions], icons: false }),
  keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ 'aria-label': 'Rules', tabindex: '0' }),
  EditorView.updateListener.of(({ docChanged, state }) => {
    if (docChanged) rules.value = { ...rules.value, text: state.doc.toString() };
    caret.value = state.selection.main.head;
  }),
];

export const editor = new EditorView({ extensions });

effect(() => {
  const { length } = editor.state.doc;
  const own = problems.value.filter(({ file, to }) => file === rules.peek().file && to <= length);
  queueMicrotask(() => editor.dispatch(setDiagnostics(editor.state, own)));
});

export function open(document: RuleDocument): void {
  editor.setState(EditorState.create({ doc: document.text, extensions }));
  editor.dispatch({ scrollIntoView: true });
  rules.value = { ...document, text: editor.state.doc.toString() };
}

export function replace(from: number, to: number, insert: string, anchor = from): void {
  editor.dispatch({
    changes: { from, to, insert },
    selection: { anchor },
    effects: EditorView.scrollIntoView(anchor, { y: 'center' }),
  });
}

export function append(text: string): void {
  const { length } = editor.state.doc;
  const gap = length === 0 ? '' : rules.value.text.endsWith('\n') ? '\n' : '\n\n';
  replace(length, length, `${gap}${text.trimEnd()}\n`, length + gap.length + text.trimEnd().length);
}

/** Selects the line of a `FILE:LINE:COLUMN`, from that column on. */
export function reveal(place: string): void {
  const [, file, line, column] = /^(.*):(\d+):(\d+)$/s.exec(place) ?? [];
  const { doc } = editor.state;
  if (file !== rules.value.file && rules.value.file !== SERVED_FILE)
    return void (notice.value = `That is at ${place}.`);
  const { from, to } = doc.line(Math.min(Number(line), doc.lines));
  editor.dispatch({ selection: { anchor: to, head: Math.min(to, from + Number(column) - 1) }, scrollIntoView: true });
  editor.focus();
}

/** A service does not tell the name of its rule file. */
export const SERVED_FILE = 'the served rules';
