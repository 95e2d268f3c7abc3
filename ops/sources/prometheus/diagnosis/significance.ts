/** A number of requests, and their failures or seconds in all. */
export interface Tally {
  requests: number;
  amount: number;
}

export const averageOf = ({ amount, requests }: Tally): number => amount / requests;

/** Chance gives this many standard errors about once in 4,000 tries, and a scan makes many tries. */
const CONVINCING_Z = 3.5;
/** The normal approximation is poor below this. */
const LEAST_FAILURES = 5;
const LEAST_TIMED = 5;
/** A sum and a count do not show how durations vary, so assume a long tail: a deviation of this many means. */
const DURATION_SPREAD = 1.5;

/** A two-proportion z-test. */
export function failsMore(tried: Tally, usual: Tally): boolean {
  const pooled = (tried.amount + usual.amount) / (tried.requests + usual.requests);
  const error = Math.sqrt(pooled * (1 - pooled) * (1 / tried.requests + 1 / usual.requests));
  return failsOften(tried) && (averageOf(tried) - averageOf(usual)) / error >= CONVINCING_Z;
}

export const failsOften = ({ amount }: Tally): boolean => amount >= LEAST_FAILURES;

/** A z-test on the logarithm of the ratio of the means. */
export function takesLonger(tried: Tally, usual: Tally): boolean {
  const error = DURATION_SPREAD * Math.sqrt(1 / tried.requests + 1 / usual.requests);
  return tried.requests >= LEAST_TIMED && Math.log(averageOf(tried) / averageOf(usual)) / error >= CONVINCING_Z;
}
