export const shadow = {boxShadow: 'for the web only'};
