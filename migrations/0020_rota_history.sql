CREATE TABLE "rota_absences" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "rota_absences_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"person" text NOT NULL,
	"from" timestamp (3) with time zone NOT NULL,
	"until" timestamp (3) with time zone NOT NULL,
	"by" text
);
--> statement-breakpoint
CREATE TABLE "rota_copied_shifts" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "rota_copied_shifts_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"rota" text NOT NULL,
	"origin" text NOT NULL,
	"person" text NOT NULL,
	"written_from" timestamp (3) with time zone NOT NULL,
	"from" timestamp (3) with time zone NOT NULL,
	"until" timestamp (3) with time zone NOT NULL,
	"followers" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "rota_feeds" (
	"rota" text PRIMARY KEY NOT NULL,
	"settings" text NOT NULL,
	"tried_at" timestamp (3) with time zone NOT NULL,
	"fetched_at" timestamp (3) with time zone,
	"problem" text,
	"unmatched" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"people" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"held_until" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "rota_swaps" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "rota_swaps_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"rota" text NOT NULL,
	"asker" text NOT NULL,
	"colleague" text NOT NULL,
	"gives" jsonb NOT NULL,
	"takes" jsonb NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "rota_versions" (
	"rota" text NOT NULL,
	"from" timestamp (3) with time zone NOT NULL,
	"layers" jsonb NOT NULL,
	"stated_day" text,
	"is_removed" boolean DEFAULT false NOT NULL,
	CONSTRAINT "rota_versions_rota_from_pk" PRIMARY KEY("rota","from")
);
--> statement-breakpoint
ALTER TABLE "rota_states" ADD COLUMN "reminded" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "rota_states" ADD COLUMN "warned_gaps" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
CREATE INDEX "rota_absences_until_index" ON "rota_absences" USING btree ("until");--> statement-breakpoint
CREATE INDEX "rota_copied_shifts_rota_until_index" ON "rota_copied_shifts" USING btree ("rota","until");