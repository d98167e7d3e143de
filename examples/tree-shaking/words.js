export const shout = text => text.toUpperCase();

// Nothing imports this, so the bundle does not have it.
export const whisper = text => text.toLowerCase();
