import { type Network, networkOf } from '../../interchange/graph/network.ts';
import { dotOf, mermaidOf } from '../../interchange/graph/notations.ts';
import { type SvgOptions, svgOf } from '../../interchange/graph/svg.ts';
import { layOut } from '../../interchange/graph/layout.ts';
import { escapeControls } from '../../io/output/escape.ts';
import { Outlet } from '../../io/output/outlet.ts';
import { EXIT, type Invocation, type Status } from '../command.ts';
import { compileFile } from '../rules.ts';

const WRITERS = {
  svg: (network: Network, options: SvgOptions): string => svgOf(layOut(network), options),
  dot: dotOf,
  mermaid: mermaidOf,
  json: (network: Network): string => `${escapeControls(JSON.stringify(network))}\n`,
};

interface Flags extends Pick<SvgOptions, 'theme'> {
  readonly format: keyof typeof WRITERS;
}

export async function run({ operands, flags: { format, theme }, stdout }: Invocation<Flags>): Promise<Status> {
  const outlet = new Outlet(stdout);
  outlet.write(WRITERS[format](networkOf(compileFile(operands[0]!.text)), { theme }));
  await outlet.release();
  return EXIT.done;
}
