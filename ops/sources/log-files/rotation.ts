export const COMPRESSED = /\.(?:gz|zip|bz2|xz|zst)$/;
/** logrotate, kubelet, Docker, Python, MongoDB and the JVM: app.log.1, app.log-20260301, app.log.2026-03-01T09-30-00. */
const AT_THE_END = /[._-](?:\d[\d._:TZ-]*(?:\.current)?|old)$/;
/** logback, log4j2, Serilog and lumberjack: app.2026-03-01.0.log, app-2026-03-01-1.log, app20260301.log. */
const DATE_WITHIN = /(?<=.)[._-]?(?:\d{4}-\d\d|\d\d-\d\d-\d{4}|20\d{6})[\d._:TZ-]*(?=\.[a-z]+$)/;
const NUMBER_WITHIN = /[._-]\d{1,3}(?=\.[a-z]+$)/;

export const withoutDate = (name: string): string => name.replace(DATE_WITHIN, "");

/**
 * The names that a file may have had before it was rotated. The first is sure. The other holds only if there is such a
 * file, since gc-1.log and gc-2.log may as well be two writers'.
 */
export function namesBefore(name: string): [sure: string, possible: string] {
  const sure = name.replace(COMPRESSED, "").replace(AT_THE_END, "");
  return [sure, withoutDate(sure).replace(NUMBER_WITHIN, "")];
}
