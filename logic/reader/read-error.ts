import { Fault } from '../fault.ts';
import type { Place, Source } from '../source.ts';
import type { Token } from './tokens.ts';

export class ReadError extends Fault {
  readonly place: Place;

  constructor(message: string, { source, from, to }: Place) {
    super(message);
    this.place = { source, from, to };
  }
}

export const placeOf = (source: Source, { offset, text }: Token): Place => ({
  source,
  from: offset,
  to: offset + text.length,
});
