export const shadow = {shadowRadius: 4};
