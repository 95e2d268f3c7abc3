import { MONTHS } from "../../../analysis/log-lines/wall-time.ts";

export const COMPRESSED = /(?:\.tar)?\.(?:gz|tgz|zip|bz2|xz|zst|lz4|7z|Z)$/;
/** logrotate, kubelet, Docker, Python, MongoDB and the JVM: app.log.1, app.log-20260301, app.log.2026-03-01T09-30-00. */
const AT_THE_END = /[._-](?:\d[\d._:TZ-]*(?:\.current|\.backup)?|old|bak|Mon|Tue|Wed|Thu|Fri|Sat|Sun)$/;
/** logback, log4j2, Serilog and lumberjack: app.2026-03-01.0.log, app-2026-03-01-1.log, app20260301.log. */
const DATE_WITHIN = /(?<=.)[._-]?(?:20\d\d[._-]\d\d|\d\d-\d\d-\d{4}|20\d{6})[\d._:TZ-]*(?=\.[a-z]+$)/;
const MONTH_IN_A_DATE = new RegExp(String.raw`(?<=\d-?)(?:${MONTHS.join("|")})(?=-?\d)`);
const DATE_FIRST = /^20\d\d-?\d\d-?\d\d[._-](?=.+\.)/;
const NUMBER_WITHIN = /[._-]\d{1,3}(?=\.[a-z]+$)/;
/** A pattern such as ${LOG_FILE}.%d.log gives app.log.2026-03-01.log. */
const SECOND_ENDING = /(?<=\.log)\.(?:log|txt)$/;

/** Where loggers and logrotate's olddir put the copies, inside the log's own folder. */
export const FOLDER_OF_COPIES = /^(?:20\d\d[\d._-]*|archived?|archives|old|backups?|bak|history|rotated)$/i;

export const withoutDate = (name: string): string => name.replace(DATE_FIRST, "").replace(DATE_WITHIN, "");

/**
 * The names that a file may have had before it was rotated. The first is sure. The other holds only if there is such a
 * file, since gc-1.log and gc-2.log may as well be two writers'.
 */
export function namesBefore(name: string): [sure: string, possible: string] {
  const sure = name.replace(COMPRESSED, "").replace(MONTH_IN_A_DATE, "01").replace(AT_THE_END, "");
  return [sure, withoutDate(sure).replace(NUMBER_WITHIN, "").replace(SECOND_ENDING, "")];
}
