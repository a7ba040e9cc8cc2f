/** The value of up to 15 digits with no leading zero. Most numeric cells are such, and `Number` is several times slower. */
export function shortInteger(text: string): number | undefined {
  if (text.length === 0 || text.length > 15 || (text.length > 1 && text[0] === '0')) return undefined;
  let value = 0;
  for (let at = 0; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  return value;
}
