// What a command works with.
import type { InputOptions } from '../../io/options.ts';
import type { Terminal } from '../command.ts';
import type { Console } from './console.ts';
import type { Session } from './session.ts';
import type { View } from './view.ts';

export interface Desk {
  readonly session: Session;
  readonly console: Console;
  readonly stderr: Terminal;
  readonly isTerminal: boolean;
  /** The input flags that the session was started with. */
  readonly options: InputOptions;
  readonly view: View;
}

/** The lines of an answer. Whatever uses the engine must run under the console's guard. */
export type Answer = readonly string[] | Promise<readonly string[]>;
