// How a page of the manual is read. A block is a file if the text before it ends with "`NAME`:". In a `console` block,
// each `$ ` line is a command over the files so far, and the lines under it are what it prints.
import { readFileSync } from 'node:fs';

const BLOCK = /(?:`([\w.-]+)`:\n\n)?^```(\w+)\n([^]*?)^```$/gm;

export const pageText = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8');

export function readPage(name) {
  const page = pageText(name);
  const files = {};
  const programs = [];
  const commands = [];
  for (const { 1: file, 2: language, 3: text, index } of page.matchAll(BLOCK)) {
    const line = page.slice(0, index).split('\n').length;
    if (language === 'console') {
      for (const [, command, shown] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm))
        commands.push({ command, shown, files: { ...files } });
      continue;
    }
    const saved = file ?? `line-${line}.situ`;
    files[saved] = text;
    if (saved.endsWith('.situ')) programs.push({ file: saved, files: { ...files } });
  }
  return { programs, commands };
}

export const wordsOf = (command) => [...command.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
