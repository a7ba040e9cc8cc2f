// The one file that the workbench writes. The page sees its lines end in \n, however they end on disk.
import { existsSync, writeFileSync } from 'node:fs';
import { causeOf } from '../../io/errors.ts';
import { load } from '../../io/sources.ts';
import { Problem } from '../../service/problem.ts';

const onDisk = (file: string): string => (existsSync(file) ? load(file).text : '');

const unified = (text: string): string => text.replace(/\r\n?/g, '\n');

/** Empty if there is no such file yet. */
export const readText = (file: string): string => unified(onDisk(file));

/** `base` is the text that the page last read or saved, so that another editor's work is not lost. */
export function saveText(file: string, text: string, base: string): void {
  const present = onDisk(file);
  if (unified(present) !== base)
    throw new Problem(409, `${file} has changed on disk; download your text, then reload the page`);
  try {
    writeFileSync(file, present.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
  } catch (error) {
    throw new Problem(422, `cannot write ${file}: ${causeOf(error)}`);
  }
}
