CREATE TABLE "monitor_watch" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"listened_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "monitors" (
	"id" text PRIMARY KEY NOT NULL,
	"state" text NOT NULL,
	"timing" text NOT NULL,
	"called_at" timestamp (3) with time zone,
	"expected_from" timestamp (3) with time zone NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	"excused" boolean DEFAULT false NOT NULL,
	"output" text
);
--> statement-breakpoint
ALTER TABLE "incidents" ADD COLUMN "claims" text[] DEFAULT '{}' NOT NULL;--> statement-breakpoint
CREATE INDEX "monitors_due_at_index" ON "monitors" USING btree ("due_at");--> statement-breakpoint
UPDATE "incidents" SET "claims" = array(
	SELECT 'service:' || left("service", 200) WHERE "service" IS NOT NULL
	UNION SELECT 'policy:' || policy FROM jsonb_array_elements_text("policies") policy
	UNION SELECT 'default:' || target FROM jsonb_array_elements_text("targets") target
	UNION (SELECT DISTINCT 'label:' || left("alert"->'labels'->>'team', 200) FROM "alerts"
		WHERE "incident_id" = "incidents"."id" AND "alert"->'labels'->>'team' <> '' LIMIT 500)
);
