CREATE TABLE "restores" (
	"backup_at" timestamp (3) with time zone PRIMARY KEY NOT NULL,
	"is_voided" boolean DEFAULT false NOT NULL,
	"key_id" text
);
--> statement-breakpoint
CREATE TABLE "database_sizes" (
	"day" date PRIMARY KEY NOT NULL,
	"bytes" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sweep_clock" (
	"id" integer PRIMARY KEY NOT NULL,
	"trusted_at" timestamp (3) with time zone NOT NULL,
	"ahead_since" timestamp (3) with time zone,
	"ahead_ms" bigint DEFAULT 0 NOT NULL
);
--> statement-breakpoint
ALTER TABLE "approvals" ADD COLUMN "restored" boolean DEFAULT false NOT NULL;