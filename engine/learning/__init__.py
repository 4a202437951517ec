"""One step of learning from one sentence, taken apart so that it can be watched."""
