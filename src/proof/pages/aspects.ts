/** The tree at the end. Those on the way are named `accessibility tree before step N`. */
export const TREE = 'accessibility tree';
export const CONSOLE_ERRORS = 'console errors';
export const UNCAUGHT = 'uncaught errors';
export const SCREENSHOT = 'screenshot';
