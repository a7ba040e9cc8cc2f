// The pattern editor: the event rule at the caret, as blocks. Each change is an edit of the text.
import { computed } from '@preact/signals';
import type { TargetedKeyboardEvent } from 'preact';
import { claim } from '../../../discovery/spelling.ts';
import {
  type Block,
  type PlacedRule,
  type Rule,
  rulesIn,
  variablesIn,
  writeBlock,
  writeRule,
} from '../model/blocks.ts';
import { type Addition, ADDITIONS, eventBlock, flattened, newRule } from '../model/compose.ts';
import { signatureOf, variableFor, withAddition } from '../model/compose.ts';
import { ConditionField, ContextField, DurationField, TextField, ValueField } from './block-fields.tsx';
import { append, caret, replace } from './editor.ts';
import { Choice, Empty } from './parts.tsx';
import { outline, rules } from './state.ts';

interface BlockProps<Shown = Block> {
  readonly block: Shown;
  readonly rule: Rule;
  readonly onChange: (block: Block) => void;
  readonly onRemove?: () => void;
}

const TITLES = {
  seq: 'In this order',
  and: 'Both, in any order',
  or: 'Either',
  no: 'Does not happen',
  times: 'Count',
  within: 'Within',
  inside: 'Inside',
  where: 'Only if',
  event: 'Event',
  text: 'Pattern',
} as const;

const POLICIES = ['all', 'recent', 'chronicle', 'continuous', 'cumulative'];

const eventRules = computed(() => rulesIn(rules.value.text));

const variablesOf = ({ pattern, goals }: Rule): string[] => variablesIn([writeBlock(pattern), ...goals].join(' '));

function EventFields({ block, rule, onChange }: BlockProps<Block & { kind: 'event' }>) {
  const { name, args } = block;
  const { events } = outline.value;
  const variables = variablesOf(rule);
  const fields = signatureOf(outline.value, name, args.length)?.fields;
  const choose = (chosen: string): void => {
    const [type] = events.filter((one) => one.name === chosen);
    const tied = eventBlock(type!, outline.value, rule.pattern);
    onChange(block === rule.pattern && tied.args.every((arg) => arg === '_') ? eventBlock(type!, outline.value) : tied);
  };
  return (
    <>
      <Choice label="Event" value={name} options={events.map((one) => [one.name, one.name])} onChoose={choose} />
      {args.map((arg, index) => {
        const field = fields?.[index] ?? `arg${index + 1}`;
        return (
          <span class="argument">
            <span class="faint">{field}</span>
            <ValueField
              label={`${field} of ${name}`}
              value={arg}
              variables={[...variables, claim(variableFor(field), new Set(variables))]}
              orAny
              onChange={(value) => onChange({ ...block, args: args.with(index, value) })}
            />
          </span>
        );
      })}
    </>
  );
}

function Fields(props: BlockProps) {
  const { block, rule, onChange } = props;
  if ('parts' in block) return null;
  if (block.kind === 'event') return <EventFields {...props} block={block} />;
  if (block.kind === 'text')
    return <TextField label="Pattern" value={block.text} onChange={(text) => onChange({ ...block, text })} />;
  const field = { value: block.value, onChange: (value: string) => onChange({ ...block, value }) };
  switch (block.kind) {
    case 'no':
      return block.value === '' ? null : ['for', <DurationField label="Absent for" {...field} />];
    case 'times':
      return [<TextField label="Count" {...field} />, 'times'];
    case 'within':
      return <DurationField label="Time limit" {...field} />;
    case 'inside':
      return <ContextField label="Context" variables={variablesOf(rule)} {...field} />;
    case 'where':
      return <ConditionField label="Condition" variables={variablesOf(rule)} {...field} />;
  }
}

function Parts({ block, rule, onChange, onRemove }: BlockProps) {
  if ('part' in block) {
    const set = (part: Block): void => onChange({ ...block, part });
    return <BlockView block={block.part} rule={rule} onChange={set} onRemove={onRemove} />;
  }
  if (!('parts' in block)) return null;
  const { kind, parts } = block;
  return parts.map((part, index) => (
    <BlockView
      block={part}
      rule={rule}
      onChange={(changed) => onChange(flattened(kind, parts.with(index, changed), changed))}
      onRemove={() => onChange(flattened(kind, parts.toSpliced(index, 1), undefined))}
    />
  ));
}

/** An absence that has come to be first or last in its sequence needs a duration. */
function settled(block: Block): Block {
  if ('part' in block) return { ...block, part: settled(block.part) };
  if (!('parts' in block)) return block;
  const parts = block.parts.map((part, index, { length }) =>
    block.kind === 'seq' && part.kind === 'no' && part.value === '' && (index === 0 || index === length - 1)
      ? { ...part, value: '1h' }
      : settled(part),
  );
  return { ...block, parts };
}

/** On a closed menu, an arrow key would choose the first addition at once. */
function openOnArrow(event: TargetedKeyboardEvent<HTMLSelectElement>): void {
  if (!event.key.startsWith('Arrow')) return;
  event.preventDefault();
  event.currentTarget.showPicker();
}

function BlockView(props: BlockProps) {
  const { block, rule, onChange, onRemove } = props;
  const title = TITLES[block.kind];
  const { events, fluents } = outline.value;
  const additions = Object.entries(ADDITIONS).filter(([name]) => name !== 'inside' || fluents.length > 0);
  const remove = 'part' in block && block.kind !== 'no' ? () => onChange(block.part) : onRemove;
  return (
    <div class={`block block-${block.kind}`} role="group" aria-label={title}>
      <div class="block-head">
        <div class="block-fields">
          {block.kind !== 'event' && <b>{title}</b>}
          <Fields {...props} />
        </div>
        {events.length > 0 && block.kind !== 'no' && (
          <select
            class="add"
            onKeyDown={openOnArrow}
            aria-label={`Add to ${block.kind === 'event' ? block.name : title}`}
            onChange={({ currentTarget }) => {
              const addition = currentTarget.value as Addition;
              currentTarget.value = '';
              onChange(withAddition(block, addition, rule, outline.value));
            }}
          >
            <option value="">Add…</option>
            {additions.map(([name, text]) => (
              <option value={name}>{text}</option>
            ))}
          </select>
        )}
        {remove && (
          <button class="quiet" aria-label={`Remove ${title}`} title="Remove" onClick={remove}>
            ×
          </button>
        )}
      </div>
      <Parts {...props} />
    </div>
  );
}

function RuleView({ rule }: { rule: PlacedRule }) {
  const { args, options, goals } = rule;
  const change = (changes: Partial<Rule>): void => {
    const changed = { ...rule, ...changes };
    const known = variablesOf(changed);
    const bound = changed.args.filter((arg) => variablesIn(arg).every((name) => known.includes(name)));
    const text = writeRule({ ...changed, args: bound }, rule.comments);
    replace(rule.from, rule.to, text, rule.from + text.length);
  };
  const variables = variablesOf(rule);
  const toggle = (arg: string): void =>
    change({ args: args.includes(arg) ? args.filter((one) => one !== arg) : [...args, arg] });
  return (
    <>
      <div class="block-fields">
        <b>Report</b>
        <TextField
          label="Name"
          value={rule.name}
          read={(typed) => typed || undefined}
          onChange={(name) => change({ name })}
        />
        {variables.length > 0 && 'with'}
        {[...new Set([...variables, ...args])].map((arg) => (
          <label>
            <input type="checkbox" checked={args.includes(arg)} onChange={() => toggle(arg)} />
            <code>{arg}</code>
          </label>
        ))}
        <span class="grow" />
        <Choice
          label="Options"
          value={options}
          options={POLICIES.map((one) => [one === 'all' ? '' : `policy(${one})`, `${one} matches`])}
          onChoose={(one) => change({ options: one })}
        />
      </div>
      <BlockView block={rule.pattern} rule={rule} onChange={(pattern) => change({ pattern: settled(pattern) })} />
      {goals.map((goal, index) => (
        <div class="block block-where block-head">
          <div class="block-fields">
            <b>And then</b>
            <ConditionField
              label="Goal"
              value={goal}
              variables={variables}
              onChange={(one) => change({ goals: goals.with(index, one) })}
            />
          </div>
          <button class="quiet" aria-label="Remove goal" onClick={() => change({ goals: goals.toSpliced(index, 1) })}>
            ×
          </button>
        </div>
      ))}
    </>
  );
}

export function Blocks() {
  const all = eventRules.value;
  const index = Math.max(
    0,
    all.findLastIndex(({ from }) => from <= caret.value),
  );
  const hasEvents = outline.value.events.length > 0;
  const goTo = ({ from }: PlacedRule): void => replace(from, from, '');
  return (
    <section class="blocks scrolls padded" aria-label="Pattern editor">
      <div class="inline">
        {all.length > 0 && (
          <Choice
            label="Rule"
            value={String(index)}
            options={all.map(({ name }, at) => [String(at), name])}
            onChoose={(at) => goTo(all[Number(at)]!)}
          />
        )}
        <button disabled={!hasEvents} onClick={() => append(`${writeRule(newRule(outline.value))}.`)}>
          New rule
        </button>
      </div>
      {all[index] ? (
        <RuleView key={index} rule={all[index]} />
      ) : (
        <Empty>{hasEvents ? 'Start a new rule, or pick events on the timeline.' : 'Declare some events first.'}</Empty>
      )}
    </section>
  );
}
