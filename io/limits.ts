// The limits that docs/input.md states.

/** Characters in one line, table row, term or element of a JSON array. */
export const MAX_ROW_LENGTH = 16 * 2 ** 20;
/** Lines that the quoted cells of one table row may span. */
export const MAX_ROW_LINES = 10_000;
/** Levels of objects and arrays in one row. */
export const MAX_NESTING = 200;
/** Lines above a table's header. */
export const MAX_TITLE_LINES = 100;
/** Rows without a readable time or type at the top of a file, before it is refused as a whole. */
export const MAX_SHAPELESS_ROWS = 1000;
/** Bytes in a rule file or a table of facts. */
export const MAX_SOURCE_BYTES = 128 * 2 ** 20;
