#!/usr/bin/env node
import { main } from './main.ts';

const { argv, stdout, stderr } = process;
process.exitCode = await main(argv.slice(2), { stdin: process.stdin, stdout, stderr });
