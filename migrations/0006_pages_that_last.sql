CREATE TABLE "watchdogs" (
	"source" text NOT NULL,
	"identity" text NOT NULL,
	"alert" jsonb NOT NULL,
	"first_heard_at" timestamp (3) with time zone NOT NULL,
	"heard_at" timestamp (3) with time zone NOT NULL,
	"gaps_ms" jsonb NOT NULL,
	CONSTRAINT "watchdogs_source_identity_pk" PRIMARY KEY("source","identity")
);
--> statement-breakpoint
CREATE TABLE "recoveries" (
	"key" text PRIMARY KEY NOT NULL,
	"delivery_id" bigint NOT NULL,
	"ended_at" timestamp (3) with time zone,
	"heard_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
DROP INDEX "outbox_channel_chat_page_position_index";--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "live" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "critical" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "seen_at_sender" boolean;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "endings" jsonb;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "reported" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "alert_deliveries" ADD COLUMN "attempts" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "alert_deliveries" ADD COLUMN "retry_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "subject" text;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "acknowledged_as" text;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "first_started_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "first_severity" text;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "heard_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "gaps_ms" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "stale_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "incidents" ADD COLUMN "policies" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "incidents" ADD COLUMN "routed_under" text;--> statement-breakpoint
ALTER TABLE "incidents" ADD COLUMN "widened_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "timeline" ADD COLUMN "tag" uuid;--> statement-breakpoint
ALTER TABLE "escalations" ADD COLUMN "policy" text;--> statement-breakpoint
ALTER TABLE "escalations" ADD COLUMN "tags" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
CREATE INDEX "outbox_channel_chat_critical_live_page_position_index" ON "outbox" USING btree ("channel","chat","critical" DESC NULLS FIRST,"live" DESC NULLS FIRST,"page" DESC NULLS FIRST,"position") WHERE "outbox"."state" = 'pending';--> statement-breakpoint
CREATE INDEX "outbox_session_id_index" ON "outbox" USING btree ("session_id") WHERE "outbox"."live" or ("outbox"."page" and "outbox"."state" = 'pending');--> statement-breakpoint
CREATE INDEX "alerts_source_index" ON "alerts" USING btree ("source") WHERE "alerts"."firing";--> statement-breakpoint
CREATE INDEX "alerts_silenced_until_index" ON "alerts" USING btree ("silenced_until") WHERE "alerts"."firing" and "alerts"."silenced_until" is not null;--> statement-breakpoint
UPDATE "alerts" SET
	"first_started_at" = CASE WHEN "incidents"."alert_count" = 1 THEN least("incidents"."started_at", "alerts"."started_at") ELSE "alerts"."started_at" END,
	"first_severity" = "alerts"."severity",
	"heard_at" = "alerts"."changed_at",
	"stale_at" = "incidents"."stale_at",
	"acknowledged_as" = CASE WHEN "incidents"."acknowledged_until" IS NOT NULL AND "alerts"."state" <> 'resolved'
		AND "alerts"."changed_at" <= (SELECT max("at") FROM "timeline" WHERE "incident_id" = "incidents"."id" AND "kind" = 'acknowledged')
		THEN "alerts"."severity" END
FROM "incidents" WHERE "incidents"."id" = "alerts"."incident_id";--> statement-breakpoint
UPDATE "alerts" SET "first_started_at" = "started_at", "first_severity" = "severity", "heard_at" = "changed_at" WHERE "heard_at" IS NULL;--> statement-breakpoint
ALTER TABLE "alerts" ALTER COLUMN "first_started_at" SET NOT NULL, ALTER COLUMN "first_severity" SET NOT NULL, ALTER COLUMN "heard_at" SET NOT NULL;--> statement-breakpoint
UPDATE "incidents" SET "policies" = jsonb_build_array("escalation") WHERE "escalation" IS NOT NULL;--> statement-breakpoint
UPDATE "escalations" SET "policy" = coalesce((SELECT "escalation" FROM "incidents" WHERE "id" = "incident_id"), '');--> statement-breakpoint
ALTER TABLE "escalations" DROP CONSTRAINT "escalations_pkey";--> statement-breakpoint
ALTER TABLE "escalations" ADD CONSTRAINT "escalations_incident_id_policy_pk" PRIMARY KEY("incident_id","policy");--> statement-breakpoint
ALTER TABLE "incidents" DROP COLUMN "escalation";--> statement-breakpoint
UPDATE "outbox" SET "live" = true
WHERE "kind" = 'alert' AND "state" <> 'sent' AND "tag" IS NULL
	AND "session_id" IN (SELECT "session_id" FROM "incidents" WHERE "paged_at" IS NOT NULL);
--> statement-breakpoint
UPDATE "outbox" SET "endings" = jsonb_build_object("incidents"."session_id"::text,
	'#' || "incidents"."id" || ' ' || regexp_replace("incidents"."title", '([[:punct:]])', '\\\1', 'g'))
FROM "incidents"
WHERE "incidents"."session_id" = "outbox"."session_id" AND "incidents"."status" = 'resolved'
	AND "outbox"."state" = 'pending' AND "outbox"."kind" IN ('alert', 'recovery') AND "outbox"."tag" IS NULL;
