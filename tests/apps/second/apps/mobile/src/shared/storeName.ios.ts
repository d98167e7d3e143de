export default 'App Store';
