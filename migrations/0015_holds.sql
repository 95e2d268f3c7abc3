CREATE TABLE "inhibition_sides" (
	"key" text NOT NULL,
	"rule" text NOT NULL,
	"scope" text NOT NULL,
	"is_source" boolean NOT NULL,
	"is_two_sided" boolean NOT NULL,
	"name" text NOT NULL,
	"expires_at" timestamp (3) with time zone,
	CONSTRAINT "inhibition_sides_key_scope_is_source_pk" PRIMARY KEY("key","scope","is_source")
);
--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "hold" jsonb;--> statement-breakpoint
ALTER TABLE "incidents" ADD COLUMN "reroute_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "incidents" ADD COLUMN "hold" jsonb;--> statement-breakpoint
CREATE INDEX "inhibition_sides_scope_is_source_is_two_sided_name_index" ON "inhibition_sides" USING btree ("scope","is_source","is_two_sided","name");--> statement-breakpoint
CREATE INDEX "incidents_reroute_at_index" ON "incidents" USING btree ("reroute_at") WHERE "incidents"."reroute_at" is not null;