// How soon the workbench's results follow an edit, and how long a frame takes while a long timeline pans.
// Usage: npm run build && node bench/workbench.js [sepsis_cases.csv]
// With no file, a made-up log of that size stands in for it. It needs chromium on PATH.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { launch, listening } from '../test/workbench/browser.js';

const STEPS = ['ER Registration', 'ER Triage', 'ER Sepsis Triage', 'CRP', 'IV Antibiotics', 'Release A', 'Return ER'];
const FLAGS = ['--type-field', 'Activity', '--time-field', 'Complete Timestamp'];
const RULES = `:- input er_registration(case_id), er_triage(case_id), er_sepsis_triage(case_id), crp(case_id).
:- input leucocytes(case_id), lactic_acid(case_id), iv_liquid(case_id), iv_antibiotics(case_id).
:- input admission_nc(case_id), admission_ic(case_id), return_er(case_id).
:- input release_a(case_id), release_b(case_id), release_c(case_id), release_d(case_id), release_e(case_id).
situation in_care(C) :- from er_registration(C) until release_a(C).
event back(C) :- release_a(C) seq return_er(C) within 28d.
event untreated(C) :- er_sepsis_triage(C) seq no iv_antibiotics(C) for 1h.
`;

const folder = mkdtempSync(join(tmpdir(), 'situlog-bench-'));
const browser = await launch();

function madeUpLog(size) {
  const rows = Array.from({ length: size }, (_, row) => {
    const [patient, step] = [Math.floor(row / STEPS.length), row % STEPS.length];
    const time = 1_400_000_000_000 + patient * 3_600_000 + step * (10 + (patient % 40)) * 60_000;
    return `p${patient},${STEPS[step]},${time}`;
  });
  writeFileSync(join(folder, 'log.csv'), ['Case ID,Activity,Complete Timestamp', ...rows].join('\n'));
  return 'log.csv';
}

function report(name, times) {
  times.sort((a, b) => a - b);
  const at = (part) => times[Math.floor(part * (times.length - 1))].toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms`);
}

async function withPage(log, measure) {
  writeFileSync(join(folder, 'rules.situ'), RULES);
  const { url, stop } = await listening(['workbench', 'rules.situ', log, ...FLAGS], { cwd: folder });
  try {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
    await page.goto(url);
    await page.locator('canvas').waitFor({ timeout: 120_000 });
    console.log(await page.getByRole('status').innerText());
    await measure(page);
    await page.close();
  } finally {
    stop();
  }
}

/** From the edit until the frame after the count of records has changed. */
async function edits(page) {
  const times = [];
  await page.getByRole('textbox', { name: 'Rules' }).focus();
  await page.keyboard.press('Control+End');
  for (let edit = 0; edit < 10; edit++) {
    await page.evaluate(() => {
      const status = document.querySelector('[role=status]');
      window.followed = new Promise((done) => {
        const start = performance.now();
        const finish = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
        new MutationObserver(finish).observe(status, { characterData: true, childList: true, subtree: true });
      });
    });
    await page.keyboard.insertText(`event quick${edit}(C) :- er_triage(C) seq er_sepsis_triage(C) within 30min.\n`);
    times.push(await page.evaluate(() => window.followed));
  }
  report('results after an edit', times);
}

/** The time from one frame to the next, with a pan in each. At 60 frames a second it is 16.7 ms. */
async function pans(page) {
  for (const grouping of ['type', 'key']) {
    await page.getByRole('combobox', { name: 'Lanes' }).selectOption(grouping);
    await page.getByRole('button', { name: 'Fit' }).click();
    for (const zooms of [1, 6]) {
      for (let zoom = 0; zoom < zooms; zoom++) await page.getByRole('button', { name: 'Zoom in' }).click();
      const times = await page.locator('canvas').evaluate(async (canvas) => {
        const stamps = [];
        for (let frame = 0; frame <= 120; frame++) {
          canvas.dispatchEvent(new WheelEvent('wheel', { deltaX: frame < 60 ? 4 : -4 }));
          stamps.push(await new Promise(requestAnimationFrame));
        }
        return stamps.slice(1).map((stamp, index) => stamp - stamps[index]);
      });
      report(`a frame, lanes by ${grouping}, ${zooms === 1 ? 'half the log' : 'zoomed in'}`, times);
    }
  }
}

try {
  await withPage(process.argv[2] ? resolve(process.argv[2]) : madeUpLog(15_214), edits);
  await withPage(madeUpLog(200_000), pans);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
