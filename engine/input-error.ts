/** An input that cannot be used. Whatever throws it has changed nothing. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}
