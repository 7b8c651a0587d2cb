const { image } = await tools.screenshot();
inspect(image);
console.log(JSON.stringify([image.width, image.height]));
