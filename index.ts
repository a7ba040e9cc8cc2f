export { Engine, type EngineOptions } from './api/engine.ts';
export { InputError } from './engine/input-error.ts';
export type * from './engine/records.ts';
export { analyse, compile, CompileError, type CompileOptions } from './kb/compile.ts';
export type { Diagnostic } from './kb/diagnostic.ts';
export type { Program } from './kb/program.ts';
export type { Value } from './logic/json.ts';
