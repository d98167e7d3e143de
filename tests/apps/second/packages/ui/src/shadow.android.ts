export const shadow = {elevation: 4};
