import { exportRuleml } from '../../interchange/ruleml/export.ts';
import { Outlet } from '../../io/output/outlet.ts';
import { load, readTable } from '../../io/sources.ts';
import { EXIT, type Invocation, type Status } from '../command.ts';

export async function run({ operands, stdout }: Invocation<unknown>): Promise<Status> {
  const { file, text } = load(operands[0]!.text);
  const document = exportRuleml(text, { file, load, readTable });
  const outlet = new Outlet(stdout);
  outlet.write(document);
  await outlet.release();
  return EXIT.done;
}
