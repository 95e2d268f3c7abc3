CREATE TABLE "paging_climbs" (
	"incident_id" integer NOT NULL,
	"paged_at" timestamp (3) with time zone NOT NULL,
	"person" text NOT NULL,
	"rungs" jsonb NOT NULL,
	"attempts" jsonb NOT NULL,
	"is_waiting" boolean NOT NULL,
	"stepped_at" timestamp (3) with time zone NOT NULL,
	"due_at" timestamp (3) with time zone,
	CONSTRAINT "paging_climbs_incident_id_person_pk" PRIMARY KEY("incident_id","person")
);
--> statement-breakpoint
CREATE TABLE "paging_drills" (
	"report_to" jsonb NOT NULL,
	"person" text NOT NULL,
	"rungs" jsonb NOT NULL,
	"attempts" jsonb NOT NULL,
	"is_waiting" boolean NOT NULL,
	"stepped_at" timestamp (3) with time zone NOT NULL,
	"due_at" timestamp (3) with time zone,
	CONSTRAINT "paging_drills_person_pk" PRIMARY KEY("person")
);
--> statement-breakpoint
ALTER TABLE "escalations" ADD COLUMN "round" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "escalations" ADD COLUMN "step" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "escalations" ADD COLUMN "turn" jsonb;--> statement-breakpoint
ALTER TABLE "escalations" ADD COLUMN "phase" text DEFAULT 'direct' NOT NULL;--> statement-breakpoint
UPDATE "escalations" SET
	"step" = jsonb_array_length("paged"),
	"phase" = CASE WHEN "account" IS NULL THEN 'mentioned' ELSE 'direct' END,
	"awaiting" = CASE WHEN "account" IS NULL THEN "awaiting" END,
	"turn" = jsonb_build_object('people', jsonb_build_array("paged" -> -1), 'waitMs', 300000);
