"""What the answers say: analysis runs, their schedule, import and export."""
