export const LIMITS = {
  /** For one reaction with its cascade, one call of a helper or recursive condition, or one update of the fluents. */
  inferences: 16_000_000,
  /** Of nested reactions, of rounds, and of steps that spawn one another at the same time. */
  depth: 1_000,
  /** Steps that descend from one step's own offspring. */
  spawnedSteps: 100_000,
} as const;

/** What takes memory counts as several inferences, so that the limit also bounds the memory of a runaway. */
export const COSTS = { tuple: 5, firing: 10 } as const;
