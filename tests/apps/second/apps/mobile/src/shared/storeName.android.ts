export default 'Play Store';
