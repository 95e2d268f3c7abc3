// Turns an iCalendar file into the events of a stretch of time. It runs on another thread.
import { runInNewContext } from "node:vm";
import ICAL from "ical.js";
import { grouped } from "../../core/util/collections.ts";
import { offThread } from "../analysis/threads.ts";
import { inZone } from "../analysis/zones.ts";
import { overlap, type Span } from "./spans.ts";

export interface FeedEvent extends Span {
  title: string;
  /** The names and mail addresses of those who have not declined. */
  attendees: string[];
}

export interface FeedReading {
  text: string;
  /** For all-day events, and times that name no zone. */
  timezone: string;
  during: Span;
}

const MOST_EVENTS = 2000;
const LONGEST_MS = 10_000;

const readingMs = ({ year, month, day, hour, minute, second }: ICAL.Time) =>
  Date.UTC(year, month - 1, day, hour, minute, second);

/** Feeds often name a zone and leave its rules out, or give only this year's, so a name that we know is trusted over them. */
function supplyZones(calendar: ICAL.Component): void {
  const properties = calendar.getAllSubcomponents("vevent").flatMap((event) => event.getAllProperties());
  const defined = calendar.getAllSubcomponents("vtimezone");
  for (const name of new Set(properties.flatMap((property) => property.getParameter("tzid") ?? []))) {
    const own = defined.find((zone) => zone.getFirstPropertyValue("tzid") === name);
    if (Number.isNaN(inZone(0, name))) {
      if (own) continue;
      throw new Error(`it uses the time zone "${name}" and does not define it`);
    }
    if (own) calendar.removeSubcomponent(own);
    const zone = new ICAL.Timezone({ tzid: name });
    zone.utcOffset = (time) => (readingMs(time) - inZone(readingMs(time), name)) / 1000;
    ICAL.TimezoneService.register(zone, name);
  }
}

/** One event, or a series with its exceptions. */
function* occurrences(parts: ICAL.Component[], msOf: (time: ICAL.Time) => number, untilMs: number) {
  const events = parts
    .filter((part) => part.hasProperty("dtstart"))
    .map((part) => new ICAL.Event(part, { exceptions: [] }));
  const exceptions = events.filter((event) => event.isRecurrenceException());
  // An exception may be moved here from beyond the end of the time asked for, so each stands by itself.
  for (const item of exceptions) yield { item, startDate: item.startDate, endDate: item.endDate };
  const replaced = new Set(exceptions.map(({ recurrenceId }) => msOf(recurrenceId)));
  for (const series of events.filter((event) => !event.isRecurrenceException())) {
    if (series.component.getFirstPropertyValue("status") === "CANCELLED") continue;
    for (const exception of exceptions) if (exception.modifiesFuture()) series.relateException(exception);
    // The library leaves out the first of a series that has only a list of dates.
    if (!series.component.hasProperty("rrule")) series.component.addPropertyWithValue("rdate", series.startDate);
    const starts = series.iterator();
    for (let start = starts.next(); start && msOf(start) < untilMs; start = starts.next())
      if (!replaced.has(msOf(start))) yield series.getOccurrenceDetails(start);
  }
}

function attendeesOf({ attendees }: ICAL.Event): string[] {
  return attendees
    .filter((attendee) => attendee.getParameter("partstat") !== "DECLINED")
    .flatMap((attendee) =>
      [String(attendee.getFirstValue()).replace(/^mailto:/i, ""), attendee.getParameter("cn") ?? []].flat(),
    );
}

function eventsIn({ text, timezone, during }: FeedReading): FeedEvent[] {
  if (!/^\s*BEGIN:VCALENDAR/i.test(text)) throw new Error("it is not an iCalendar file");
  const calendar = new ICAL.Component(ICAL.parse(text.trim()));
  supplyZones(calendar);
  const msOf = (time: ICAL.Time) =>
    time.isDate || time.zone === ICAL.Timezone.localTimezone
      ? inZone(readingMs(time), timezone)
      : time.toUnixTime() * 1000;
  const found = new Map<string, FeedEvent>();
  for (const parts of grouped(calendar.getAllSubcomponents("vevent"), (part) =>
    part.getFirstPropertyValue("uid"),
  ).values()) {
    for (const { item, startDate, endDate } of occurrences(parts, msOf, during.untilMs)) {
      const span = { fromMs: msOf(startDate), untilMs: msOf(endDate) };
      const isOn = item.component.getFirstPropertyValue("status") !== "CANCELLED" && span.fromMs < span.untilMs;
      if (!isOn || !overlap(span, during)) continue;
      const event = { ...span, title: item.summary ?? "", attendees: attendeesOf(item) };
      found.set(JSON.stringify(event), event);
      if (found.size > MOST_EVENTS) throw new Error(`it has over ${MOST_EVENTS} events in the coming months`);
    }
  }
  // Of two that begin together, the shorter is the exception, and so comes last and wins.
  return [...found.values()].sort((a, b) => a.fromMs - b.fromMs || b.untilMs - a.untilMs);
}

/** A rule that no date meets, such as every 30 February, keeps the library searching for ever, hence the time limit. */
export function readFeed(reading: FeedReading): FeedEvent[] {
  try {
    return runInNewContext("read()", { read: () => eventsIn(reading) }, { timeout: LONGEST_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error("one of its series repeats too often, or by a rule that no date meets");
  }
}

export const readFeedOffThread = offThread(import.meta.url, readFeed);
