// Ticks, weekly hours and dates, in the program's zone.
import { Cron } from 'croner';
import { DateTime } from 'luxon';
import type { GoalOf, PatternOf } from '../../kb/program.ts';

/** The first tick at or after a time. */
export function tickFrom(tick: PatternOf<'every' | 'cron'>, time: number, zone: string): number {
  if (tick.kind === 'every') return Math.ceil(time / tick.period) * tick.period;
  return new Cron(tick.expression, { timezone: zone }).nextRun(new Date(time - 1))?.getTime() ?? Infinity;
}

/** The stretches `[from, to)` that start from the day before a time to a week after it. */
function stretchesAround({ days, from, to }: GoalOf<'weekly'>, time: number, zone: string): [number, number][] {
  const today = DateTime.fromMillis(time, { zone }).setZone('utc', { keepLocalTime: true }).startOf('day');
  const onWallClock = (wall: DateTime) => wall.setZone(zone, { keepLocalTime: true }).toMillis();
  return Array.from({ length: 9 }, (_, i) => today.plus({ days: i - 1 }))
    .filter((day) => days.includes(day.weekday))
    .map((day) => [onWallClock(day.plus(from)), onWallClock(day.plus({ days: to <= from ? 1 : 0 }).plus(to))]);
}

export const weeklyHolds = (weekly: GoalOf<'weekly'>, time: number, zone: string): boolean =>
  stretchesAround(weekly, time, zone).some(([from, to]) => from <= time && time < to);

export const weeklyEdgeAfter = (weekly: GoalOf<'weekly'>, time: number, zone: string): number =>
  Math.min(...stretchesAround(weekly, time, zone).flatMap((edges) => edges.filter((edge) => edge > time)));

export function calendarFields(name: 'date' | 'time_of_day', time: number, zone: string): number[] {
  const { year, month, day, hour, minute, second } = DateTime.fromMillis(time, { zone });
  return name === 'date' ? [year, month, day] : [hour, minute, second];
}
